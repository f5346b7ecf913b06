#include "health/events/event_findings.hpp"
#include "health/rules/event_rules.hpp"
#include "model/event_kinds.hpp"

namespace linkhealth {

// Only a note: any chatty driver can overrun the kernel's buffer, and the other readers still see the devices.
void judge_lost_records(const HostCase& host, Findings& findings) {
    ByName<std::uint64_t> lost_by_reason;
    for (const Event& event : host.snapshot.readings.events) {
        if (event.kind == event_kind::records_lost && is_recent(host, event)) lost_by_reason[event.text] += event.count;
    }
    for (const auto& [reason, count] : lost_by_reason)
        findings.note("", fmt::format("{} log records were lost: {}", count, reason));
}

}  // namespace linkhealth
