#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/reading.hpp"

namespace linkhealth {

// Times here are on the history's own clock, which only runs forward, across reboots and steps of the wall clock.

// Rows that each sum up a short stretch, oldest first. A row has `start_s` and `end_s`.
template <class Row>
struct Timeline {
    double step_s;  // a row takes readings until it is this long
    double keep_s;
    std::deque<Row> rows = {};

    Row& row_for(double start_s, double end_s) {
        constexpr double jitter_s = 1;
        const bool fits = !rows.empty() && rows.back().end_s - rows.back().start_s < step_s - jitter_s &&
                          end_s - rows.back().start_s < 2 * step_s;
        if (!fits) rows.emplace_back().start_s = start_s;
        rows.back().end_s = end_s;
        return rows.back();
    }
    // Gives the number of rows that went.
    std::size_t expire(double now_s) {
        const std::size_t before = rows.size();
        while (!rows.empty() && rows.front().end_s < now_s - keep_s) rows.pop_front();
        return before - rows.size();
    }
};

// Rows hold values by position. This gives each name a position for good.
inline std::size_t position_of(std::vector<std::string>& names, std::string_view name) {
    const auto position = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (position == names.size()) names.emplace_back(name);
    return position;
}

}  // namespace linkhealth
