#pragma once

#include <set>

#include "decode/nvlink/link_counters.hpp"
#include "host/nvml.hpp"
#include "readers/reader.hpp"

namespace linkhealth {

Gap nvml_gap(nvml::Library& library, nvml::Status status, std::string_view what);

// A counter that the GPU has, and gave an error for.
struct FailedCount {
    const LinkCounter* counter;
    nvml::Status status;
};
using FailedCounts = std::map<int, std::vector<FailedCount>>;  // by link number

// Reads one GPU's NVLinks. It learns what the GPU cannot answer, and stops asking for that.
class GpuLinks {
public:
    GpuLinks(nvml::Library& library, nvml::Device device) : library_(library), device_(device) {}

    // One port for each link that the GPU has, with its number and groups. An error where it can tell of none.
    nvml::Answer<std::vector<Port>> read();
    // False where the library lacks the function to ask with, so that listing no link says nothing.
    bool can_ask_states() const { return can_ask_states_; }

private:
    nvml::Answer<std::vector<Port>> read_states();
    std::string peer_of(unsigned link);
    void read_field_counters(std::vector<Port>& ports, bool learn, FailedCounts& failed);
    void read_firmware_counters(std::vector<Port>& ports, bool learn, FailedCounts& failed);
    void note_failures(Port& port, const std::vector<FailedCount>& failed);
    void read_older_counters(Port& port);

    nvml::Library& library_;
    nvml::Device device_;
    std::set<unsigned> absent_fields_, absent_port_counters_;
    bool learnt_ = false;
    bool can_ask_states_ = true;
    std::map<unsigned, std::string> peers_;
};

}  // namespace linkhealth
