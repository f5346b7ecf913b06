#pragma once

#include <array>
#include <string>
#include <string_view>

#include "decode/log/sighting.hpp"

namespace linkhealth {

// Each line that NvidiaDecoder understands holds one of these.
inline constexpr auto nvidia_phrases = std::to_array<std::string_view>(
    {"Xid (PCI", "NVRM: Xid", "The NVIDIA GPU ", "fallen off the bus", "postRxDetLinkMask failed"});

bool is_nvidia_message(std::string_view message);

// The messages of NVIDIA's GPU and NVSwitch drivers.
class NvidiaDecoder {
public:
    void decode(std::string_view message, const SightingSink& sink);

private:
    std::string gpu_named_;  // by the first line of a record of three
};

}  // namespace linkhealth
