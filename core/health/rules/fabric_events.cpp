#include <algorithm>

#include "base/text.hpp"
#include "health/events/event_findings.hpp"
#include "health/events/xid_meaning.hpp"
#include "health/rules/event_rules.hpp"
#include "model/event_kinds.hpp"

namespace linkhealth {
namespace {

void judge_switch_errors(const HostCase& host, Findings& findings) {
    auto lost_gpus = events_of_kind(host.snapshot.readings.events, {event_kind::xid, event_kind::gpu_off_bus});
    std::erase_if(lost_gpus, [](const TimedEvent& event) { return xid_meaning(*event).role != XidRole::lost_gpu; });
    for (const TimedEvent& event : events_of_kind(host.snapshot.readings.events, {event_kind::sxid})) {
        if (!is_recent(host, *event)) continue;
        const auto subject = card_subject(host, *event);
        const auto severity = detail_of(*event, event_detail::severity);
        if (severity == event_severity::correctable) {
            note_once(findings, subject, "correctable " + xid_name(*event));
            continue;
        }
        const bool fatal = severity == event_severity::fatal;
        Finding finding =
            event_finding(*event, "nvswitch.error", fatal ? State::critical : State::warning, subject,
                          fmt::format("{} NVSwitch error{} ({})", fatal ? "fatal" : "non-fatal",
                                      event->index ? fmt::format(" on port {}", *event->index) : "", xid_name(*event)),
                          Cause::unknown);
        if (!fatal) finding.action = "see whether a job failed at that time; if it recurs, run the GPU diagnostics";
        const auto lost = std::ranges::find_if(
            lost_gpus, [&](const TimedEvent& gpu) { return gpu.may_be_within(incident_s, event); });
        if (lost != lost_gpus.end()) {
            const auto gpu = card_subject(host, **lost);
            finding.summary += fmt::format(", fallout from the loss of GPU {}", gpu);
            finding.cause = Cause::peer;
            finding.action = fmt::format("see to GPU {} first", gpu);
        }
        findings.add(std::move(finding));
    }
}

bool needs_fabric_manager(const Readings& readings) {
    // In an NVL72 rack it runs on the switch trays, and the GPUs register without one here.
    const auto registered = [](const Card& card) {
        return card.gpu && card.gpu->fabric_state == FabricState::completed && card.gpu->fabric_failure.empty();
    };
    const auto leads_to_switch = [](const Port& port) {
        return port.kind == DeviceKind::gpu && contains_any_case(port.combined_link().peer, "switch");
    };
    return std::ranges::count(readings.cards, DeviceKind::nvswitch, &Card::kind) > 0 ||
           std::ranges::count(readings.events, event_kind::sxid, &Event::kind) > 0 ||
           (std::ranges::any_of(readings.ports, leads_to_switch) && std::ranges::none_of(readings.cards, registered));
}

bool precedes_boot(const HostCase& host, const TimedEvent& event) {
    // Ages are rounded, and no service runs in a boot's first second.
    return !event.saved() && host.snapshot.taken && event->age_s + 1 > host.snapshot.taken->uptime_s;
}

// A failure is logged once and lasts, so the quiet time does not end it.
void judge_fabric_manager(const HostCase& host, Findings& findings) {
    const auto& events = host.snapshot.readings.events;
    const auto starts = events_of_kind(events, {event_kind::fabric_manager_started});
    const auto exits = events_of_kind(events, {event_kind::fabric_manager_failed, event_kind::fabric_manager_idle});
    const bool is_needed = !exits.empty() && needs_fabric_manager(host.snapshot.readings);
    for (const TimedEvent& event : exits) {
        if (precedes_boot(host, event)) continue;
        const auto subject = card_subject(host, *event);
        const bool idle = event->kind == event_kind::fabric_manager_idle;
        if (std::ranges::any_of(starts, [&](const TimedEvent& start) { return start.follows(event); })) {
            if (is_recent(host, *event)) note_once(findings, subject, "Fabric Manager failed, and has started since");
        } else if (idle && !is_needed) {
            if (is_recent(host, *event))
                note_once(findings, subject, "Fabric Manager found no NVSwitch, and none is known here");
        } else {
            findings.add(event_finding(*event, "fabric_manager.failed", State::critical, subject,
                                       idle ? "Fabric Manager found no NVSwitch, though this host has some"
                                            : "Fabric Manager failed: " + event->text,
                                       Cause::unknown));
        }
    }
}

void judge_fabric_links(const HostCase& host, Findings& findings) {
    using namespace event_kind;
    const PlannedResets planned(host.snapshot, host.policy);
    for (const TimedEvent& event :
         events_of_kind(host.snapshot.readings.events, {link_detection_failed, switch_port_down, fabric_gpu_error})) {
        if (!is_recent(host, *event)) continue;
        const auto subject = card_subject(host, *event);
        if (event->kind == link_detection_failed) {
            // A driver that is stuck so repeats the line every 4 s.
            Finding finding =
                event_finding(*event, "nvlink.fabric", event->count > 1 ? State::critical : State::warning, subject,
                              "the driver failed to detect a GPU's NVLinks", Cause::unknown);
            finding.action = "drain and reboot the node";
            findings.add(std::move(finding));
        } else if (event->kind == fabric_gpu_error &&
                   detail_of(*event, event_detail::severity) == event_severity::fatal) {
            Finding finding = event_finding(*event, "nvlink.errors", State::critical, subject,
                                            "Fabric Manager saw a fatal NVLink error on a GPU", Cause::unknown);
            finding.action = "find the GPU in the lines that follow in Fabric Manager's log";
            findings.add(std::move(finding));
        } else if (event->kind == switch_port_down && !planned.near_fabric_manager_restart(event)) {
            // Only a warning: rebooting a compute tray takes its switch ports down too.
            const auto guid = detail_of(*event, event_detail::guid);
            Finding finding = event_finding(
                *event, "nvlink.down", State::warning, guid.empty() ? subject : std::string(guid),
                fmt::format("NVSwitch port {}went down", event->index ? fmt::format("{} ", *event->index) : ""),
                Cause::unknown);
            finding.action = "see whether the tray at the other end was rebooted";
            findings.add(std::move(finding));
        }
    }
}

}  // namespace

void judge_fabric_events(const HostCase& host, Findings& findings) {
    judge_switch_errors(host, findings);
    judge_fabric_manager(host, findings);
    judge_fabric_links(host, findings);
}

}  // namespace linkhealth
