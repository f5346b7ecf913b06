#pragma once

#include <array>
#include <string_view>

#include "decode/log/sighting.hpp"

namespace linkhealth {

// Each line that decode_pci_message() understands holds one of these.
inline constexpr auto pci_phrases = std::to_array<std::string_view>(
    {"sensors with bit set", "module event", "insufficient power", "available PCIe bandwidth", "Bus Error: severity",
     "issue observed", "synd 0x", "health compromised", "Fatal error ", "slot is unavailable", "health recovery"});

// Whether a message without any prefix is plainly from mlx5 or a PCIe port.
bool is_pci_message(std::string_view message);
// mlx5's messages, and AER of any device.
void decode_pci_message(std::string_view message, const SightingSink& sink);

}  // namespace linkhealth
