#include "sampler/snapshot_encoder.hpp"

#include "base/json_codec.hpp"

namespace linkhealth {
namespace {

// As write_json, but `write_it` writes the value of one member.
void write_object(JsonWriter& out, const auto& object, const void* chosen, const auto& write_it) {
    out.begin_object();
    for_each_field(object, [&](std::string_view name, const auto& member) {
        if (says_nothing(member)) return;
        out.field(name);
        &member == chosen ? write_it() : write_json(out, member);
    });
    out.end_object();
}

}  // namespace

const std::string& SnapshotEncoder::text_of_errors(const Port& port, ErrorsText& kept) {
    const double seen_s = port.errors->windows.back().seen_s;  // forgetting a link empties its windows
    const bool carried = port.errors.uptime_s < port.link.uptime_s && kept.uptime_s == port.errors.uptime_s &&
                         kept.seen_s == seen_s && kept.number == port.number && kept.address == port.address;
    if (!carried) kept = {port.address, port.number, port.errors.uptime_s, seen_s, to_json(port.errors)};
    return kept.json;
}

std::string SnapshotEncoder::encode(const Snapshot& snapshot) {
    const std::vector<Port>& ports = snapshot.readings.ports;
    errors_.resize(ports.size());
    JsonWriter out;
    const auto write_ports = [&] {
        out.begin_array();
        for (std::size_t i = 0; i < ports.size(); ++i) {
            const Port& port = ports[i];
            const bool may_be_carried = port.kind == DeviceKind::gpu && port.errors && !port.errors->windows.empty();
            write_object(out, port, may_be_carried ? &port.errors : nullptr,
                         [&] { out.encoded_object(text_of_errors(port, errors_[i])); });
        }
        out.end_array();
    };
    write_object(out, snapshot, &snapshot.readings, [&] { write_object(out, snapshot.readings, &ports, write_ports); });
    return out.text() + '\n';
}

}  // namespace linkhealth
