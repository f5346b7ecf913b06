#pragma once

#include <string>
#include <vector>

#include "base/reading.hpp"

namespace linkhealth {

// The receiver's margin for each lane. The scale depends on the chip, so only lanes of one link compare.
struct Eye {
    std::string measure;  // "FOM" or "grade"
    std::vector<Reading<double>> lanes;
    LH_FIELDS(measure, lanes)
    bool empty() const { return lanes.empty(); }
};

}  // namespace linkhealth
