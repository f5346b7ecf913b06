#pragma once

#include "readers/reader.hpp"

namespace linkhealth {

// GPUs, their NVLinks and their PCIe links, through NVIDIA's library.
std::unique_ptr<Reader> make_nvml_reader();
bool nvml_reader_wanted(const ReaderSettings& settings, const std::vector<Card>& cards);

// NVSwitch ports, from NMX-T's export.
std::unique_ptr<Reader> make_nvswitch_reader();
bool nvswitch_reader_wanted(const ReaderSettings& settings, const std::vector<Card>& cards);

}  // namespace linkhealth
