#include "report/capture/mask.hpp"
#include <functional>
#include <set>

#include "base/text.hpp"
#include "report/capture/aliases.hpp"

namespace linkhealth {
namespace {

using TextVisitor = std::function<void(std::string_view field, std::string& text)>;

// Every string below `value`, with the name of the field that holds it. Fields added to the model are covered unasked.
template <class T>
void for_each_text(T& value, std::string_view field, const TextVisitor& visit) {
    if constexpr (std::same_as<T, std::string>) {
        visit(field, value);
    } else if constexpr (is_instance_of<T, std::optional>) {
        if (value) for_each_text(*value, field, visit);
    } else if constexpr (is_instance_of<T, std::vector>) {
        for (auto& item : value) for_each_text(item, field, visit);
    } else if constexpr (is_instance_of<T, std::map>) {
        for (auto& [key, item] : value) for_each_text(item, field == "details" ? std::string_view(key) : field, visit);
    } else if constexpr (Reflected<T>) {
        for_each_field(value, [&](std::string_view name, auto& member) { for_each_text(member, name, visit); });
    }
}

// The program's and the devices' own vocabulary, which rules go by: a host called "xid" must not change the verdict.
bool is_vocabulary(std::string_view field) {
    static const auto vocabulary = words(
        "kind source reader saturated effect driver measure form vendor part_number compliance status_text code "
        "subcode status severity unit disable");
    return std::ranges::count(vocabulary, field) > 0;
}

// "node01 HCA-1", or a managed switch's "MF0;leaf01:MQM9700/U1".
std::string_view host_in_description(std::string_view description) {
    description = trim(description);
    if (description.starts_with("MF0;")) description = after(description, ";");
    return description.substr(0, description.find_first_of(" :/"));
}

void mask_policy(Policy& policy, const Snapshot& snapshot, Aliases& aliases) {
    const auto mask_pattern = [&](std::string& pattern) {
        const auto names_live_port = [&](const Port& port) { return !port.saved && port_matches(pattern, port); };
        if (std::ranges::none_of(snapshot.readings.ports, names_live_port)) pattern = aliases.within(pattern);
    };
    for (PortBlock& block : policy.ports) mask_pattern(block.match);
    for (auto& [name, key] : policy.keys) {
        for (LimitRow& row : key.rows) {
            if (!row.from_site) continue;
            row.source = aliases.within(row.source);
            std::ranges::for_each(row.selector.match, mask_pattern);
        }
    }
}

}  // namespace

void mask_identities(Snapshot& snapshot, Config& config, const std::string& own_host) {
    Aliases aliases;
    aliases.add_host(snapshot.host);
    aliases.add_host(own_host);
    for_each_text(snapshot, "", [&](std::string_view field, std::string& text) {
        if (field == "serial") aliases.add_serial(text);
        if (field == "node" && !text.starts_with("0x")) aliases.add_host(host_in_description(text));
    });
    // The kernel's names for a port identify nothing, even on a host that is called "gpu0".
    std::set<std::string> port_names;
    for (const Port& port : snapshot.readings.ports) {
        if (!port.saved && !port.address.empty() && port.kind != DeviceKind::nvswitch)
            port_names.insert({port.label, port.rdma_device, port.netdev, port.address, port.card});
    }
    const TextVisitor mask = [&](std::string_view field, std::string& text) {
        if (field == "serial" || field == "host") {
            text = aliases.whole(text);
        } else if (!is_vocabulary(field) && !port_names.contains(text)) {
            text = aliases.within(text);
        }
    };
    mask_policy(config.policy, snapshot, aliases);
    for_each_text(snapshot, "", mask);
    for_each_text(config.labels, "labels", mask);
    // A command's arguments may name other hosts, or hold a password.
    for (TextSource* source : {&config.readers.scheduler, &config.readers.nvswitch})
        source->command.resize(std::min<std::size_t>(source->command.size(), 1));
    for_each_text(config.readers, "", mask);
}

}  // namespace linkhealth
