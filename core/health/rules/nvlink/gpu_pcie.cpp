#include "health/rules/nic_rules.hpp"
#include "health/rules/nvlink/nvlink_rules.hpp"

namespace linkhealth {
namespace {

void judge_gpu_hop(const CardCase& card, const PcieHop& hop, Findings& findings) {
    const bool own_link = &hop == &card.card.pcie->hops.front();
    Expectation expect;
    if (own_link) {
        const Port linkless{.address = card.card.address, .label = card.card.address};
        expect = card.ports.empty() ? card.policy.expectation(linkless) : card.ports.front()->expect;
    }
    const auto judge = [&](std::string_view code, std::string_view prefix, const Reading<int>& trained,
                           const Reading<int>& possible, std::optional<int> pinned) {
        const int wanted = pinned.value_or(possible.value_or(0));
        if (!trained || *trained >= wanted) return;
        const std::string which =
            own_link ? "PCIe link" : fmt::format("upstream PCIe link {} to {}", hop.upstream, hop.device);
        Finding finding =
            card.finding(code, State::warning,
                         fmt::format("GPU {}'s {} trained to {}{} of {}{}{}", card.card.gpu->index.value_or(0), which,
                                     prefix, *trained, prefix, wanted, pinned ? " expected" : ""));
        finding.cause = Cause::slot;
        findings.add(std::move(finding));
    };
    judge("pcie.width", "x", hop.trained.width, hop.best().width, expect.pcie_width);
    // An idle GPU slows its link to save power.
    if (card.card.gpu->busy == true)
        judge("pcie.speed", "Gen", hop.trained.generation, hop.best().generation, expect.pcie_generation);
}

}  // namespace

void judge_gpu_pcie(const CardCase& card, Findings& findings) {
    if (!card.card.gpu || !card.card.pcie) return;
    for (const PcieHop& hop : card.card.pcie->hops) judge_gpu_hop(card, hop, findings);
    judge_pcie_errors(card, findings);
}

}  // namespace linkhealth
