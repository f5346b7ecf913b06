#include "readers/nvlink/seen_drops.hpp"

#include "base/json_codec.hpp"
#include "model/counter_names.hpp"
#include "model/nvlink.hpp"

namespace linkhealth {
namespace {

// By link number.
struct SeenLinks {
    std::vector<double> last_up_s;  // uptime; 0 is never
    std::vector<int> down;
    std::vector<std::uint64_t> drops;
    LH_FIELDS(last_up_s, down, drops)
};

// Each group's drops are judged apart, so each keeps to one way of counting them.
void put_drops(Port& port, std::uint64_t seen) {
    const auto counted = port.errors ? port.errors->total(counter::link_downs) : Missing::unsupported;
    if (port.errors && !counted) port.errors->set(counter::link_downs, seen);
    if (port.counters.gap) return;
    if (!port.counters) port.counters = Counters{};
    port.counters->set(counter::link_downs,
                       counted.or_else(port.counters->total(counter::failed_recoveries)).value_or(seen));
}

}  // namespace

void count_seen_drops(std::vector<Port>& ports, const std::string& gpu_address, const ReadContext& context) {
    if (ports.empty()) return;
    std::string& note = context.notes["links of " + gpu_address];
    SeenLinks seen = from_json<SeenLinks>(note).value_or(SeenLinks{});
    const std::size_t links = std::max<std::size_t>(seen.drops.size(), ports.back().number + 1);
    seen.last_up_s.resize(links);
    seen.down.resize(links);
    seen.drops.resize(links);
    for (Port& port : ports) {
        if (!port.link) continue;
        const int link = port.number;
        const bool down = port.link->is_down();
        if (!down) seen.last_up_s[link] = context.uptime_s;
        if (seen.last_up_s[link] == 0) continue;
        if (down && seen.down[link] == 0) ++seen.drops[link];
        seen.down[link] = down ? 1 : 0;
        put_drops(port, seen.drops[link]);
        if (down && port.counters) port.counters->gauges[since_up_gauge] = context.uptime_s - seen.last_up_s[link];
    }
    note = to_json(seen);
}

}  // namespace linkhealth
