#include "health/rules/nvlink/nvlink_rules.hpp"

namespace linkhealth {

void judge_gpu_fabric(const CardCase& card, Findings& findings) {
    if (!card.card.gpu) return;
    const Gpu& gpu = *card.card.gpu;
    if (!gpu.recovery_action.empty()) findings.note(card.card.address, "the driver asks for " + gpu.recovery_action);
    if (!gpu.fabric_state) return;

    std::vector<std::string> faults = gpu.fabric_faults;
    if (!gpu.fabric_failure.empty()) faults.insert(faults.begin(), "registration failed: " + gpu.fabric_failure);
    if (gpu.fabric_state == FabricState::in_progress) faults.emplace_back("registration has not completed");
    // Without a link there is nothing to register over, and nvlink.down says whether there should be one.
    const auto has_signal = [](const PortCase* port) { return port->link.carries_signal(); };
    if (gpu.fabric_state == FabricState::not_started && std::ranges::any_of(card.ports, has_signal))
        faults.emplace_back("registration has not started");
    const State state = faults.empty() ? State::warning : State::critical;
    faults.insert(faults.end(), gpu.fabric_warnings.begin(), gpu.fabric_warnings.end());
    if (faults.empty()) return;

    const std::string summary = fmt::format("GPU {}'s fabric: {}", gpu.index.value_or(0), fmt::join(faults, ", "));
    if (card.within_minutes_of_boot("link_up_grace_minutes", card.subject())) {
        findings.note(card.card.address, summary + ", just after boot");
    } else {
        findings.add(card.finding("nvlink.fabric", state, summary));
    }
}

}  // namespace linkhealth
