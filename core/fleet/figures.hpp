#pragma once

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "fleet/digest.hpp"

namespace linkhealth::fleet {

// Of at least one value. Of two in the middle it takes the higher, which was really measured.
inline double median_of(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

// For output: a float's further digits are noise.
inline Reading<double> rounded(std::optional<double> value) {
    return {value ? parse_double(fmt::format("{:.5g}", *value)) : std::nullopt, Missing::unsupported};
}

}  // namespace linkhealth::fleet
