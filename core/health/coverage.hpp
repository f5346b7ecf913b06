#pragma once

#include <string>
#include <vector>

#include "health/rule.hpp"

namespace linkhealth {

// How much of one family of checks could be made.
struct Coverage {
    Family family = Family::link;
    int checked = 0;
    std::vector<std::string> unchecked;  // subjects
    std::string reason, remedy;
    bool worked_before = false;
    LH_FIELDS(family, checked, unchecked, reason, remedy, worked_before)
    static constexpr bool writes_all_fields = true;
};

// The families that apply to these ports and cards, and to the host's own readers.
std::vector<Coverage> coverage_of(const Snapshot& snapshot, std::span<const PortCase> ports,
                                  std::span<const CardCase> cards);

// Counts one subject: as checked without a gap, as unchecked with one that is not "not applicable".
void count_coverage(std::vector<Coverage>& all, Family family, const std::string& subject, const Gap* gap);

}  // namespace linkhealth
