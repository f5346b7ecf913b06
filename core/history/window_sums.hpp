#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/counters.hpp"

namespace linkhealth {

struct GrowthRow {
    double start_s = 0, end_s = 0;
    double seen_s = 0;
    std::vector<std::uint64_t> growth;  // by position; missing at the end is zero
    LH_FIELDS(start_s, end_s, seen_s, growth)
};

struct Sums {
    double seen_s = 0;
    std::vector<Growth> growth;  // as in a row

    void add(const GrowthRow& row);
    void subtract(const GrowthRow& row);
};

// A host with GPUs has tens of thousands of rows, and only the latest of each timeline changes from sweep to sweep.
// So these two keep what they have worked out from the others. Each follows one timeline, forward in time, and must
// be told of the rows that it loses.

// The sum of the rows that lie mostly after a time, and of the latest if it ends after it.
class SlidingSum {
public:
    void sum_since(const std::deque<GrowthRow>& rows, double since_s, Sums& sums);
    void note_expiry(std::size_t rows);

private:
    Sums settled_;
    std::size_t first_ = 0, end_ = 0;  // the rows in `settled_`
};

// Each counter's worst short window among those that ended after a time, against the longest time that any one saw.
class WorstWindow {
public:
    void worst_since(const std::deque<GrowthRow>& rows, double since_s, Sums& worst);
    void note_expiry(std::size_t rows);

private:
    SlidingSum latest_;
    Sums settled_;
    double settled_from_s_ = -1, settled_until_s_ = -1;  // the ends of the first and last window in `settled_`
    double asked_since_s_ = 0;                           // it moves back when a site lengthens the quiet time
};

}  // namespace linkhealth
