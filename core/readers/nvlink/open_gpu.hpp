#pragma once

#include "readers/nvlink/gpu_links.hpp"

namespace linkhealth {

// A GPU that NVML has a handle for, with what does not change from sweep to sweep.
class OpenGpu {
public:
    // `position` names it where NVML gives no index.
    OpenGpu(nvml::Library& library, nvml::Device device, int position);

    // Fills in the card and adds its links, unless the GPU does not answer.
    nvml::Status read(Card& card, std::vector<Port>& ports, const ReadContext& context);

private:
    nvml::Answer<std::vector<Port>> read_links(const ReadContext& context);
    void read_fabric(Gpu& gpu);
    Reading<bool> read_busy();
    void read_pcie(Card& card, const ReadContext& context);

    nvml::Library& library_;
    nvml::Device device_;
    int index_;
    std::string uuid_;
    CardIdentity identity_;
    PcieMode best_pcie_;
    GpuLinks links_;
    std::optional<double> bit_errors_due_s_;
    Card path_;  // the PCIe path as the kernel last showed it
    std::optional<double> path_read_s_;
};

}  // namespace linkhealth
