#include "health/coverage.hpp"

#include "model/counter_names.hpp"

namespace linkhealth {
namespace {

template <class T>
void count_group(std::vector<Coverage>& all, Family family, const std::string& subject, const Group<T>& group) {
    if (!group.empty()) count_coverage(all, family, subject, group ? nullptr : &*group.gap);
}

// A group with a value can still hold nothing that a rule could use.
void count_if_usable(std::vector<Coverage>& all, Family family, const std::string& subject, bool usable,
                     std::string_view what) {
    const Gap unusable{Missing::malformed, fmt::format("no readable {}", what), "check the tool's output by hand"};
    count_coverage(all, family, subject, usable ? nullptr : &unusable);
}

// Errors make a ratio only with a speed and a time, unless the device gives the ratio too.
bool has_ratio_of(const PortCase& judged, std::string_view name) {
    const Counters& errors = *judged.port.errors;
    const bool bits_known = judged.link.line_rate() && (judged.snapshot.taken || errors.since_clear_s);
    const auto total = errors.total(name);
    return errors.device_ratio(name) || (total && (bits_known || *total == 0));
}

bool has_error_ratio(const PortCase& judged) {
    return std::ranges::any_of(std::array{counter::raw_errors, counter::effective_errors, counter::symbol_errors,
                                          counter::uncorrectable_codewords},
                               [&](auto name) { return has_ratio_of(judged, name); }) ||
           judged.port.errors->total(counter::fec_bin(0));
}

bool light_is_unreadable(const Module& module) {
    const auto& light = module.rx_power_dbm.values;
    return !light.empty() &&
           std::ranges::all_of(light, [](const auto& lane) { return !lane && lane.reason() == Missing::malformed; });
}

// Counters that used to be readable, and that no other source stands in for.
const Gap* lost_counters(const Port& port) {
    const bool drops_counted = port.errors && port.errors->total(counter::link_downs);
    return port.counters.gap && port.counters.gap->worked_before && !drops_counted ? &*port.counters.gap : nullptr;
}

void count_link(std::vector<Coverage>& all, const PortCase& judged) {
    const Port& port = judged.port;
    const Link& link = judged.link;
    if (!port.link && !port.phy)
        return count_group(all, Family::link, port.label, port.link.gap ? port.link : port.phy);
    const bool usable =
        link.state || (port.saved && (link.status_opcode || link.speed_gbps || !link.status_text.empty()));
    const Gap unusable{Missing::malformed, "no readable link state", "", port.past.seen_up};
    count_coverage(all, Family::link, port.label, usable ? lost_counters(port) : &unusable);
}

void count_ber(std::vector<Coverage>& all, const PortCase& judged) {
    const Port& port = judged.port;
    if (!port.errors) {
        if (!port.errors.gap && port.eye) return count_coverage(all, Family::ber, port.label, nullptr);
        return count_group(all, Family::ber, port.label, port.errors);
    }
    const auto lacks_ratio = [&](auto name) { return port.errors->total(name) && !has_ratio_of(judged, name); };
    if (std::ranges::any_of(std::array{counter::effective_errors, counter::symbol_errors}, lacks_ratio)) {
        const Gap no_ratio{Missing::unsupported,
                           "errors are counted, but not the speed or time that makes them a ratio",
                           port.saved ? "save mlxlink's whole output" : ""};
        return count_coverage(all, Family::ber, port.label, &no_ratio);
    }
    count_if_usable(all, Family::ber, port.label, has_error_ratio(judged), "error counters");
    const bool has_raw_errors = port.errors->total(counter::raw_errors).value_or(0) > 0 ||
                                port.errors->device_ratio(counter::raw_errors).value_or(0) > 0;
    const Gap no_limit{Missing::unsupported, "raw BER has no limit while the FEC is unknown",
                       port.saved ? "save mlxlink's whole output" : "set raw_ber in a [[limit]] block"};
    if (has_raw_errors && !judged.link.fec && !judged.limit("raw_ber").warning.value)
        count_coverage(all, Family::ber, port.label, &no_limit);
}

void count_optics(std::vector<Coverage>& all, const Port& port) {
    if (!port.module) return count_group(all, Family::optics, port.label, port.module);
    const Module& module = *port.module;
    if (light_is_unreadable(module)) return count_if_usable(all, Family::optics, port.label, false, "Rx power");
    // Many cables have no monitors by design. A transceiver whose light is unknown has not been checked.
    const bool light_unknown = module.medium == Medium::optical && !module.rx_power_dbm.measured();
    if (!light_unknown || module.temperature_c.measured()) count_coverage(all, Family::optics, port.label, nullptr);
    const Gap no_light{Missing::unsupported, "the module gives no Rx power", "see whether mlxlink -m shows it"};
    if (light_unknown) count_coverage(all, Family::optics, port.label, &no_light);
}

void count_nic_port(std::vector<Coverage>& all, const PortCase& judged) {
    const Port& port = judged.port;
    count_link(all, judged);
    if (!judged.may_have_signal() || judged.unused()) return;
    count_ber(all, judged);
    count_optics(all, port);
    if (port.protocol == Protocol::ethernet) count_group(all, Family::pause, port.label, port.flow);
}

std::optional<Gap> failed_counter(const Port& port) {
    std::optional<Gap> gap;
    for (const auto* group : {&port.counters, &port.errors}) {
        if (!*group) continue;
        for (const auto& [name, total] : (*group)->totals) {
            const bool lost = !total && total.reason() == Missing::stale;
            if (!lost && (total || total.reason() != Missing::failed || gap)) continue;
            gap = Gap{Missing::failed, fmt::format("the counter {} cannot be read", name),
                      "compare with nvidia-smi nvlink -e", lost};
        }
    }
    return gap;
}

// A link whose state or counters cannot be read is not checked, whatever else is known of it.
void count_nvlink(std::vector<Coverage>& all, const Port& port) {
    const bool lost_ber = port.errors.gap && port.errors.gap->reason >= Missing::denied;
    const auto& of_counters = lost_ber ? port.errors.gap : port.counters.gap;
    auto gap = port.link.gap ? port.link.gap : of_counters;
    if (!gap) gap = failed_counter(port);
    if (gap || port.link || port.phy || port.errors || port.counters)
        count_coverage(all, Family::nvlink, port.label, gap ? &*gap : nullptr);
}

void count_card(std::vector<Coverage>& all, const Card& card) {
    if (card.gone_s || !card.skipped.empty()) return;
    if (card.pcie) {
        const auto known = [](const PcieHop& hop) { return !hop.trained.empty(); };
        count_if_usable(all, Family::pcie, card.address, std::ranges::any_of(card.pcie->hops, known),
                        "PCIe speed or width");
    } else {
        count_group(all, Family::pcie, card.address, card.pcie);
    }
    if (card.aer.gap && card.aer.gap->worked_before && card.pcie)
        count_group(all, Family::pcie, card.address, card.aer);
    count_group(all, Family::thermal, card.address, card.temperatures);
    count_group(all, Family::nvlink, card.address, card.gpu);
}

}  // namespace

void count_coverage(std::vector<Coverage>& all, Family family, const std::string& subject, const Gap* gap) {
    if (gap != nullptr && gap->reason == Missing::not_applicable) return;
    auto coverage = std::ranges::lower_bound(all, family, {}, &Coverage::family);
    if (coverage == all.end() || coverage->family != family) coverage = all.insert(coverage, {.family = family});
    if (gap == nullptr) {
        ++coverage->checked;
        return;
    }
    if (coverage->unchecked.empty() || (gap->worked_before && !coverage->worked_before)) {
        coverage->reason = gap->detail.empty() ? std::string(name_of(gap->reason)) : gap->detail;
        coverage->remedy = gap->remedy.empty() ? "run linkhealth doctor" : gap->remedy;
        coverage->worked_before = gap->worked_before;
    }
    coverage->unchecked.push_back(subject);
}

std::vector<Coverage> coverage_of(const Snapshot& snapshot, std::span<const PortCase> ports,
                                  std::span<const CardCase> cards) {
    std::vector<Coverage> all;
    for (const PortCase& port : ports) {
        if (port.port.past.gone_s) continue;
        if (port.port.kind == DeviceKind::nic) {
            count_nic_port(all, port);
        } else {
            count_nvlink(all, port.port);
        }
    }
    for (const CardCase& card : cards) count_card(all, card.card);
    count_group(all, Family::fabric, "fabric", snapshot.readings.fabric);
    const bool has_nvlinks = std::ranges::any_of(
        ports, [](const PortCase& port) { return port.port.kind == DeviceKind::gpu && !port.unused(); });
    // A reader of the whole host that used to work has no group of its own to show the loss in.
    for (const ReaderRun& run : snapshot.readers) {
        const bool told_apart = run.reader == "scheduler" || run.reader.starts_with("site:");
        if (!run.card.empty() || !run.gap) continue;
        // NVML tells of neither Xids nor SXids.
        const bool reads_log = run.reader == "kmsg" || run.reader == "fabric_manager";
        const bool hides_xids = has_nvlinks && reads_log && run.gap->reason == Missing::denied;
        if (run.reader == name_of(DeviceKind::nvswitch) || (hides_xids && !run.gap->worked_before)) {
            count_coverage(all, Family::nvlink, run.reader, &*run.gap);
        } else if (run.gap->worked_before && !told_apart) {
            count_coverage(all, Family::monitor, run.reader, &*run.gap);
        }
    }
    return all;
}

}  // namespace linkhealth
