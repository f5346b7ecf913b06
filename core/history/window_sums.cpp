#include "history/window_sums.hpp"

#include <algorithm>

namespace linkhealth {
namespace {

bool lies_mostly_after(const GrowthRow& row, double since_s) { return (row.start_s + row.end_s) / 2 > since_s; }

// Of two equal counts, the one that is there stays.
void keep_worse(Sums& worst, const Sums& other) {
    worst.seen_s = std::max(worst.seen_s, other.seen_s);
    if (worst.growth.size() < other.growth.size()) worst.growth.resize(other.growth.size());
    for (std::size_t i = 0; i < other.growth.size(); ++i) {
        if (other.growth[i].count > worst.growth[i].count) worst.growth[i] = other.growth[i];
    }
}

// One window slides back in time, from the row before the latest.
Sums worst_of_settled(const std::deque<GrowthRow>& rows, double since_s) {
    Sums worst, window;
    auto earlier = rows.rbegin() + 1;
    for (auto last = earlier; last != rows.rend() && last->end_s >= since_s; ++last) {
        const double start_s = last->end_s - short_window_s;
        for (; earlier != rows.rend() && (earlier == last || lies_mostly_after(*earlier, start_s)); ++earlier)
            window.add(*earlier);
        keep_worse(worst, window);
        window.subtract(*last);
    }
    return worst;
}

}  // namespace

void Sums::add(const GrowthRow& row) {
    seen_s += row.seen_s;
    if (growth.size() < row.growth.size()) growth.resize(row.growth.size());
    for (std::size_t i = 0; i < row.growth.size(); ++i) {
        growth[i].count += row.growth[i];
        growth[i].polls += row.growth[i] > 0 ? 1 : 0;
    }
}

void Sums::subtract(const GrowthRow& row) {
    seen_s -= row.seen_s;
    for (std::size_t i = 0; i < row.growth.size(); ++i) {
        growth[i].count -= row.growth[i];
        growth[i].polls -= row.growth[i] > 0 ? 1 : 0;
    }
}

void SlidingSum::sum_since(const std::deque<GrowthRow>& rows, double since_s, Sums& sums) {
    for (; first_ < end_ && !lies_mostly_after(rows[first_], since_s); ++first_) settled_.subtract(rows[first_]);
    if (first_ == end_) {
        settled_.seen_s = 0;  // not what rounding has left
        while (end_ + 1 < rows.size() && !lies_mostly_after(rows[end_], since_s)) first_ = ++end_;
    }
    for (; end_ + 1 < rows.size(); ++end_) settled_.add(rows[end_]);
    sums = settled_;
    if (!rows.empty() && rows.back().end_s > since_s) sums.add(rows.back());
}

void SlidingSum::note_expiry(std::size_t rows) {
    if (rows > first_) {
        *this = {};
        return;
    }
    first_ -= rows;
    end_ -= rows;
}

void WorstWindow::worst_since(const std::deque<GrowthRow>& rows, double since_s, Sums& worst) {
    if (rows.empty() || rows.back().end_s < since_s) {
        worst = {};
        return;
    }
    latest_.sum_since(rows, rows.back().end_s - short_window_s, worst);
    if (rows.size() == 1) return;
    const double until_s = rows[rows.size() - 2].end_s;
    if (until_s != settled_until_s_ || since_s > settled_from_s_ || since_s < asked_since_s_) {
        settled_ = worst_of_settled(rows, since_s);
        settled_from_s_ = std::ranges::lower_bound(rows, since_s, {}, &GrowthRow::end_s)->end_s;
        settled_until_s_ = until_s;
    }
    asked_since_s_ = since_s;
    keep_worse(worst, settled_);
}

void WorstWindow::note_expiry(std::size_t rows) { latest_.note_expiry(rows); }

}  // namespace linkhealth
