#pragma once

#include <algorithm>
#include <vector>

namespace linkhealth {

// Of at least one value. Of two in the middle it takes the higher, which was really measured.
inline double median_of(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

}  // namespace linkhealth
