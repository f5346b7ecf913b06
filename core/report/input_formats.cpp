#include "report/input_formats.hpp"

#include "base/text.hpp"
#include "decode/eeprom/image.hpp"
#include "decode/mlxlink/mlxcables.hpp"
#include "decode/mlxlink/mlxlink.hpp"

namespace linkhealth {
namespace {

std::string label_within(const SavedFile& file, const std::string& name, std::size_t index, std::size_t count) {
    if (count == 1) return file.label;
    return fmt::format("{}#{}{}", file.label, index + 1, name.empty() ? "" : ":" + name);
}

Trouble cut_short(const SavedFile& file, std::string_view sign) {
    return {file.label,
            {Missing::malformed, fmt::format("the output is cut short: {}", sign), "save the tool's whole output"}};
}

Snapshot too_many_devices(const SavedFile& file) {
    return unusable_input(file.label, fmt::format("more devices than the limit of {}", max_devices_in_a_file),
                          "split the file");
}

void add_saved_device(MlxlinkDevice device, const std::string& label, Readings& readings) {
    if (device.shows_port()) {
        Port& port = readings.ports.emplace_back(std::move(device.port));
        port.label = port.card = label;
        port.saved = true;
        const Gap absent{Missing::unsupported, "not in the saved output", "run mlxlink with -m -c"};
        if (port.phy.empty()) port.phy = absent;
        if (port.module.empty() && port.protocol != Protocol::nvlink) port.module = absent;
        if (port.errors.empty()) port.errors = absent;
    }
    if (device.card.pcie_errors && !device.card.pcie) {
        device.card.pcie =
            Gap{Missing::unsupported, "the output has PCIe counters but no PCIe link", "save the tool's whole output"};
    }
    if (!device.tool_version.empty()) readings.tools["mlxlink"] = device.tool_version;
    device.card.address = label;
    readings.cards.push_back(std::move(device.card));
}

}  // namespace

Snapshot unusable_input(const std::string& label, std::string detail, std::string remedy) {
    return {.troubles = {{label, {Missing::malformed, std::move(detail), std::move(remedy)}}}};
}

std::optional<Snapshot> saved_eeprom(const SavedFile& file) {
    if (!looks_like_eeprom(file.bytes)) return std::nullopt;
    auto module = decode_eeprom_image(file.bytes);
    if (!module)
        return unusable_input(file.label, module.error().message, "save it again with ethtool -m DEVICE raw on");
    Snapshot snapshot;
    snapshot.readings.ports.emplace_back(Port{.label = file.label, .saved = true}).module = std::move(*module);
    stamp(snapshot.readings, "eeprom", 0);
    return snapshot;
}

Result<JsonValue> parse_json_within(std::string_view text) {
    const auto start = text.find('{');
    if (start == std::string_view::npos) return fail("not a linkhealth snapshot");
    return parse_json(text.substr(start, text.rfind('}') + 1 - start));
}

std::optional<Snapshot> saved_snapshot(const SavedFile& file) {
    if (!contains(file.text, "{") || !contains(file.text, "\"format\"") || !contains(file.text, "\"readings\""))
        return std::nullopt;
    const auto json = parse_json_within(file.text);
    // A report or a capture has its snapshot inside.
    auto snapshot = json ? decode_snapshot(json->member("snapshot").value_or(*json)) : fail(json.error());
    if (!snapshot)
        return unusable_input(file.label, "unreadable snapshot: " + snapshot.error().message,
                              "take the snapshot again");
    return std::move(*snapshot);
}

std::optional<Snapshot> saved_mlxcables(const SavedFile& file) {
    auto cables = decode_mlxcables(file.text);
    if (cables.empty()) return std::nullopt;
    if (cables.size() > max_devices_in_a_file) return too_many_devices(file);
    Snapshot snapshot;
    for (std::size_t i = 0; i < cables.size(); ++i) {
        if (!cables[i].whole) {
            snapshot.troubles.push_back(
                cut_short(file, fmt::format("cable {} has neither its length nor readings", i + 1)));
            continue;
        }
        Port& port = snapshot.readings.ports.emplace_back(
            Port{.label = label_within(file, cables[i].name, i, cables.size()), .saved = true});
        port.module = std::move(cables[i].module);
        port.phy = Gap{Missing::unsupported, "mlxcables shows only the cable", "run mlxlink with -m -c"};
        port.errors = *port.phy.gap;
    }
    stamp(snapshot.readings, "mlxcables", 0);
    return snapshot;
}

std::optional<Snapshot> saved_mlxlink(const SavedFile& file) {
    MlxlinkOutput output = decode_mlxlink(file.text);
    if (!output.recognised()) return std::nullopt;
    if (!output.excess.empty()) return unusable_input(file.label, output.excess, "split the file");
    Snapshot snapshot;
    for (std::size_t i = 0; i < output.devices.size(); ++i) {
        const std::string label = label_within(file, output.devices[i].name, i, output.devices.size());
        add_saved_device(std::move(output.devices[i]), label, snapshot.readings);
    }
    stamp(snapshot.readings, "mlxlink", 0);
    if (!output.cut.empty()) snapshot.troubles.push_back(cut_short(file, output.cut));
    output.errors.resize(std::min(output.errors.size(), max_devices_in_a_file));
    for (const auto& error : output.errors) {
        // An error about one section leaves the others sound; any other means a device that nobody judged.
        const bool of_a_section =
            std::ranges::any_of(std::array{"histogram", "eye", "monitor", "support", "not available"},
                                [&](auto words) { return contains_any_case(error, words); });
        snapshot.troubles.push_back({file.label, mlxlink_error_gap(error), output.devices.empty() || !of_a_section});
    }
    return snapshot;
}

}  // namespace linkhealth
