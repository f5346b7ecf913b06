#pragma once

#include <cstdint>
#include <string>

#include "model/counters.hpp"

namespace linkhealth {

// Something that happened at one moment, mostly a log line. The history keeps events for 24 hours, and folds those
// that are alike in all but time and count, and less than a minute apart, into one.
struct Event {
    std::string kind;
    std::string address;  // the PCI address that it names, if any
    Reading<int> index;   // the cage or link that it names, if any
    std::string text;
    ByName<std::string> details;
    double age_s = 0;  // before the reading; 0 in a saved log, which is taken as recent
    std::uint64_t count = 1;
    LH_FIELDS(kind, address, index, text, details, age_s, count)
};

}  // namespace linkhealth
