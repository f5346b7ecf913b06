#include "sampler/snapshot_encoder.hpp"

#include "model/counter_names.hpp"
#include "support/catch.hpp"

namespace linkhealth {

TEST_CASE("kept text of bit errors never stands for another reading") {
    Snapshot snapshot{.host = "simulated"};
    auto& ports = snapshot.readings.ports;
    for (int link = 0; link < 3; ++link) {
        Port& port = ports.emplace_back(Port{.kind = DeviceKind::gpu, .address = "feed:11:00.0", .number = link});
        port.link = Link{.state = LinkState::up};
        port.errors = Counters{.windows = {{.span_s = day_s, .seen_s = 600}}};
        port.errors->set(counter::symbol_errors, link);
    }
    stamp(snapshot.readings, "nvml", 100);
    SnapshotEncoder encoder;
    CHECK(encoder.encode(snapshot) == encode_snapshot(snapshot));

    for (Port& port : ports) port.link.uptime_s = 110;
    SECTION("carried") {}
    SECTION("read again") {
        ports[1].errors->set(counter::symbol_errors, 7);
        ports[1].errors.uptime_s = 110;
    }
    SECTION("forgotten") { ports[1].errors->windows.back().seen_s = 0; }
    SECTION("failed") { ports[1].errors = Gap{Missing::failed}; }
    SECTION("a link has gone") { ports.erase(ports.begin()); }
    SECTION("all have gone") { ports.clear(); }
    CHECK(encoder.encode(snapshot) == encode_snapshot(snapshot));
}

}  // namespace linkhealth
