#include "report/comparison/later_counts.hpp"

#include "model/counter_names.hpp"

namespace linkhealth {
namespace {

bool is_another_card(const Card* one, const Card* other) {
    const auto serial = [](const Card* card) {
        return card != nullptr && card->identity ? card->identity->serial : "";
    };
    return !serial(one).empty() && !serial(other).empty() && serial(one) != serial(other);
}

// The time between two readings of one run of counters. Nothing after a clear, a reboot or a change of source.
std::optional<double> time_continued_s(const PortCase& before, const Group<Counters>& earlier, const PortCase& after,
                                       const Group<Counters>& later) {
    if (!earlier || earlier.source != later.source || is_another_card(before.card, after.card)) return std::nullopt;
    for (const auto& [name, total] : later->totals) {
        if (total && *total < earlier->total(name).value_or(0)) return std::nullopt;
    }
    std::optional<double> elapsed_s;
    if (before.snapshot.taken && after.snapshot.taken) {
        if (!after.snapshot.taken->follows(*before.snapshot.taken)) return std::nullopt;
        elapsed_s = later.uptime_s - earlier.uptime_s;
    }
    if (earlier->since_clear_s && later->since_clear_s) {
        constexpr double slack_s = 10;  // mlxlink prints tenths of a minute
        if (elapsed_s && *later->since_clear_s + slack_s < *elapsed_s) return std::nullopt;
        elapsed_s = *later->since_clear_s - *earlier->since_clear_s;
    }
    return elapsed_s > 0 ? elapsed_s : std::nullopt;
}

Counters difference_of(const Counters& earlier, const Counters& later, double elapsed_s) {
    Counters difference{.saturated = later.saturated, .since_clear_s = elapsed_s};
    for (const auto& [name, total] : later.totals) {
        if (total && earlier.total(name)) difference.totals[name] = *total - *earlier.total(name);
    }
    return difference;
}

// A window may reach back past BEFORE, and past a reset that cleared the totals.
Counters window_as_totals(const Counters& counters, const Window& window, const Snapshot& before,
                          const Snapshot& after) {
    double seen_s = window.seen_s;
    if (before.taken && after.taken) {
        const double between_s =
            after.taken->uptime_s - (after.taken->follows(*before.taken) ? before.taken->uptime_s : 0);
        if (between_s > 0) seen_s = std::min(seen_s, between_s);
    }
    Counters within{.saturated = counters.saturated, .since_clear_s = seen_s};
    for (const auto& [name, total] : counters.totals) {
        if (total) within.totals[name] = std::min(*total, window.of(name).count);
    }
    return within;
}

// Rules on hourly rates go by a window.
Window as_hourly_window(const Counters& counters) {
    Window window{hour_s, counters.since_clear_s.value_or(0), {}};
    for (const auto& [name, total] : counters.totals) {
        if (total.value_or(0) > 0) window.growth[name] = {*total, 1, 0};
    }
    return window;
}

}  // namespace

std::optional<LaterCounts> counts_after(const PortCase& before, const PortCase& after, Group<Counters> Port::* group) {
    const Group<Counters>& earlier = before.port.*group;
    const Group<Counters>& later = after.port.*group;
    if (!later) return std::nullopt;
    LaterCounts counts{{.totals = later->totals,
                        .saturated = later->saturated,
                        .since_clear_s = later->since_clear_s,
                        .device_ratios = later->device_ratios}};
    const auto elapsed_s = time_continued_s(before, earlier, after, later);
    if (elapsed_s) {
        counts = {difference_of(*earlier, *later, *elapsed_s), true};
        counts.drops = counts.counters.total(counter::link_downs).value_or(0);
    }
    const bool cleared = earlier && later->since_clear_s && *later->since_clear_s < earlier->since_clear_s.value_or(0);
    if (cleared) counts.drops = later->total(counter::link_downs).value_or(0);
    // The history's windows begin anew when the link drops or its module is swapped, so they leave out the time
    // between BEFORE and the repair.
    const Window* day = later->window(day_s);
    const bool restarted = day != nullptr && elapsed_s && day->seen_s + minute_s < *elapsed_s;
    if (restarted || (day != nullptr && !elapsed_s && !cleared)) {
        counts.counters = window_as_totals(*later, *day, before.snapshot, after.snapshot);
        counts.by_difference = false;
    }
    // A repair drops the link itself, so these are judged apart.
    counts.counters.totals.erase(counter::link_downs);
    if (counts.drops > 0) counts.counters.totals.erase(counter::recoveries);
    if (elapsed_s || day != nullptr) counts.counters.windows = {as_hourly_window(counts.counters)};
    return counts;
}

}  // namespace linkhealth
