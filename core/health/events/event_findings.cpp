#include "health/events/event_findings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "health/events/xid_meaning.hpp"
#include "model/event_kinds.hpp"

namespace linkhealth {

const Card* card_of_event(const HostCase& host, const Event& event) {
    const auto& cards = host.snapshot.readings.cards;
    const auto card = std::ranges::find_if(
        cards, [&](const Card& each) { return pci_slot(each.address) == pci_slot(event.address); });
    return event.address.empty() || card == cards.end() ? nullptr : &*card;
}

std::string card_subject(const HostCase& host, const Event& event) {
    if (const Card* card = card_of_event(host, event)) return card->address;
    if (!event.address.empty()) return fmt::format("{}.0", pci_slot(event.address));
    const auto log = detail_of(event, event_detail::log);
    return log.empty() ? host.snapshot.host : std::string(log);
}

bool is_recent(const HostCase& host, const Event& event, const Port* port) {
    return event.age_s <= host.quiet_time_s({.port = port, .card = card_of_event(host, event)});
}

std::string event_evidence(const Event& event) {
    std::string evidence = "logged";
    if (event.count > 1) evidence += fmt::format(" {} times", event.count);
    if (detail_of(event, event_detail::log).empty()) {
        evidence += fmt::format("{} {} ago", event.count > 1 ? ", last" : "", duration_text(event.age_s));
    }
    const auto name = xid_name(event);
    return fmt::format("{}: {}{}{}", evidence, name, name.empty() ? "" : ", ", event.text);
}

Finding event_finding(const Event& event, std::string_view code, State state, std::string subject, std::string summary,
                      Cause cause) {
    return {.code = std::string(code),
            .state = state,
            .subject = std::move(subject),
            .summary = std::move(summary),
            .cause = cause,
            .evidence = {event_evidence(event)}};
}

void note_once(Findings& findings, std::string_view subject, std::string_view text) {
    findings.note(subject, text);
    if (std::ranges::count(findings.notes, findings.notes.back()) > 1) findings.notes.pop_back();
}

}  // namespace linkhealth
