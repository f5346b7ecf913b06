#include "history/series.hpp"

#include "history/history.hpp"

namespace linkhealth {
namespace {

// One port under one name, whatever its files are called.
void name_alike(Readings& readings, const std::string& label) {
    readings.ports.front().label = readings.ports.front().card = label;
    for (Card& card : readings.cards) card.address = label;
}

}  // namespace

Result<Snapshot> replay_series(std::vector<Snapshot> readings, HistorySettings settings) {
    // A reading with no time of its own, or one after a clear, came at some point: the step only has to go forward.
    constexpr double untimed_step_s = 1;
    for (const Snapshot& reading : readings) {
        if (reading.readings.ports.size() != 1) return fail("--series needs readings of one port each");
    }
    if (readings.empty()) return fail("--series needs at least one reading");
    settings.boot_grace_s = 0;
    const std::string label = readings.back().readings.ports.front().label;
    History history;
    double clock_s = 0;
    Reading<double> last_since_clear_s;
    double last_timed_s = 0;
    for (Snapshot& reading : readings) {
        const Port& port = reading.readings.ports.front();
        const auto since_clear_s = port.errors ? port.errors->since_clear_s : Missing::unsupported;
        if (!since_clear_s && !port.combined_link().is_down()) {
            return fail("--series needs \"Time Since Last Clear\" (mlxlink -c) in each reading, and {} has none",
                        port.label);
        }
        clock_s += untimed_step_s;
        if (since_clear_s) {
            const bool continues = last_since_clear_s && *since_clear_s >= *last_since_clear_s;
            clock_s = std::max(clock_s, last_timed_s + *since_clear_s - (continues ? *last_since_clear_s : 0));
            last_since_clear_s = since_clear_s;
            last_timed_s = clock_s;
        }
        name_alike(reading.readings, label);
        stamp(reading.readings, "series", clock_s);
        reading.taken = Moment{.uptime_s = clock_s};
        history.take_in(reading, settings);
        reading.taken.reset();
    }
    std::erase_if(readings.back().readings.cards, [](const Card& card) { return bool(card.gone_s); });
    return std::move(readings.back());
}

}  // namespace linkhealth
