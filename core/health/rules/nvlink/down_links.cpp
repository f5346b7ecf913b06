#include "base/text.hpp"
#include "health/rules/nvlink/nvlink_rules.hpp"
#include "model/nvlink.hpp"

namespace linkhealth {
namespace {

std::string_view product_of(const Card& card) { return card.identity ? std::string_view(card.identity->name) : ""; }

bool is_down_or_gone(const Port& port) { return port.past.gone_s || (port.link && port.link->is_down()); }

// A link retrains within seconds, so it must have been away for longer than that.
bool outage_persists(const PortCase& link) {
    Reading<double> away_s = link.port.past.gone_s;
    if (link.port.counters) {
        const auto since_up = link.port.counters->gauges.find(since_up_gauge);
        if (since_up != link.port.counters->gauges.end()) away_s = since_up->second;
    }
    return !away_s || *away_s >= link.setting("missing_grace_seconds");
}

Finding down_link_finding(const PortCase& link) {
    Finding finding = link.finding("nvlink.down", State::critical,
                                   link.port.past.gone_s ? "was up, and is no longer listed" : "down, expected up");
    if (!link.link.peer.empty()) finding.evidence.push_back("its other end is " + link.link.peer);
    if (!link.link.last_down_reason.empty()) finding.evidence.push_back("went down for: " + link.link.last_down_reason);
    if (link.port.kind == DeviceKind::nvswitch) finding.action = "check the other end, then reseat the tray or cable";
    return finding;
}

// One GPU passed to a guest is cut off from the others by design.
bool is_alone_in_guest(const HostCase& host, const Card& card) {
    const auto could_be_peer = [&](const Card& other) { return &other != &card && other.kind != DeviceKind::nic; };
    const bool sees_its_slot = card.pcie && !card.pcie->hops.empty() && !card.pcie->hops.front().upstream.empty();
    return host.snapshot.taken && !sees_its_slot && !card.gpu->fabric_state &&
           std::ranges::none_of(host.snapshot.readings.cards, could_be_peer);
}

// How many links the fullest GPU of the same model lists.
int links_of_siblings(const HostCase& host, const Card& card) {
    int most = 0;
    for (const Card& other : host.snapshot.readings.cards) {
        if (other.gpu && product_of(other) == product_of(card))
            most = std::max(most, other.gpu->link_count.value_or(0));
    }
    return most;
}

class DownLinks {
public:
    DownLinks(const HostCase& host, const Card& card) : host_(host), card_(card) {
        if (card.gpu && !is_alone_in_guest(host, card)) board_ = gpu_board(product_of(card));
        for (const Port& port : host.snapshot.readings.ports) {
            if (port.card != card.address) continue;
            ++listed_;
            if (is_down_or_gone(port)) down_.emplace_back(host, port);
        }
        none_up_ = std::ssize(down_) == listed_ && (listed_ > 0 || (card.gpu && card.gpu->all_links_inactive));
    }

    std::vector<Finding> findings() const {
        std::vector<Finding> all;
        for (const PortCase& link : down_) {
            if (should_be_up(link) && outage_persists(link)) all.push_back(down_link_finding(link));
        }
        if (!card_.gpu) return all;
        if (none_up_ && (all.size() > 1 || (listed_ == 0 && board_.wired && !declared_unused()))) {
            all = {about_gpu(listed_ > 0 ? fmt::format("all {} NVLinks are down", listed_) : "all NVLinks are down")};
            if (!card_.gpu->mig) all.front().evidence.emplace_back("that is normal only in MIG mode");
        } else if (auto unlisted = all.empty() ? unlisted_links() : std::nullopt) {
            all.push_back(std::move(*unlisted));
        }
        return all;
    }

private:
    bool should_be_up(const PortCase& link) const {
        return link.expected_up() || (!link.expect.state && (board_.links > 0 || (board_.wired && none_up_)));
    }

    bool declared_unused() const {
        const Port any_link{.address = card_.address, .label = fmt::format("gpu{}:0", card_.gpu->index.value_or(0))};
        return host_.policy.expectation(any_link).state == ExpectedState::unused;
    }

    Finding about_gpu(const std::string& summary) const {
        const auto& index = card_.gpu->index;
        return {.code = "nvlink.down",
                .state = State::critical,
                .subject = card_.address,
                .summary = fmt::format("{} on GPU {} ({})", summary, index.value_or(0), product_of(card_))};
    }

    // Faults that show only in the number of links.
    std::optional<Finding> unlisted_links() const {
        const auto accounted_for = [](const PortCase& link) { return link.expect.state || link.port.past.seen_up; };
        if (!card_.gpu->link_count || std::ranges::any_of(down_, accounted_for) || declared_unused())
            return std::nullopt;
        const int up = listed_ - static_cast<int>(down_.size());
        const int usual = std::min(board_.links, links_of_siblings(host_, card_));
        if (listed_ < usual) return about_gpu(fmt::format("only {} of {} NVLinks are listed", listed_, usual));
        if (board_.links_per_bridge == 0 || down_.empty() || up % board_.links_per_bridge == 0) return std::nullopt;
        return about_gpu(fmt::format("{} NVLinks are up, though each bridge has {},", up, board_.links_per_bridge));
    }

    const HostCase& host_;
    const Card& card_;
    GpuBoard board_;
    std::vector<PortCase> down_;
    int listed_ = 0;
    bool none_up_ = false;
};

}  // namespace

void judge_lost_gpus(const HostCase& host, Findings& findings) {
    for (const Card& card : host.snapshot.readings.cards) {
        if (card.kind != DeviceKind::gpu || !(card.gone_s || (card.gpu && card.gpu->lost))) continue;
        const LimitSubject subject{.card = &card};
        if (host.within_minutes_of_boot("link_up_grace_minutes", subject)) {
            findings.note(card.address, "the GPU is not there yet, just after boot");
        } else if (card.gone_s && *card.gone_s < host.policy.setting("missing_grace_seconds", subject)) {
            findings.note(card.address, "the GPU is absent just now, as during a reset");
        } else {
            findings.add({.code = "gpu.lost",
                          .state = State::critical,
                          .subject = card.address,
                          .summary = card.gone_s ? "the GPU has been off the PCI bus for " + duration_text(*card.gone_s)
                                                 : "the driver has lost the GPU, or does not list it"});
        }
    }
}

void judge_down_nvlinks(const HostCase& host, Findings& findings) {
    for (const Card& card : host.snapshot.readings.cards) {
        // A lost GPU's links are part of that one fault, and MIG switches them off.
        const bool gpu_has_links = card.gpu && !card.gpu->lost && card.gpu->mig != true;
        if (!gpu_has_links && card.kind != DeviceKind::nvswitch) continue;
        auto down = DownLinks(host, card).findings();
        if (!down.empty() && host.within_minutes_of_boot("link_up_grace_minutes", {.card = &card})) {
            findings.note(card.address, "NVLinks are not up yet, just after boot");
            continue;
        }
        for (Finding& finding : down) {
            if (card.gpu && !card.gpu->recovery_action.empty())
                finding.evidence.push_back("the driver asks for " + card.gpu->recovery_action);
            findings.add(std::move(finding));
        }
    }
}

}  // namespace linkhealth
