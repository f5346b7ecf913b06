#pragma once

#include <set>

#include "host/nvml.hpp"
#include "readers/reader.hpp"

namespace linkhealth {

Gap nvml_gap(nvml::Library& library, nvml::Status status, std::string_view what);

// Reads one GPU's NVLinks. It learns what the GPU cannot answer, and stops asking for that.
class GpuLinks {
public:
    GpuLinks(nvml::Library& library, nvml::Device device) : library_(library), device_(device) {}

    // One port for each link that the GPU has, with its number and groups. An error where it can tell of none.
    nvml::Answer<std::vector<Port>> read();

private:
    nvml::Answer<std::vector<Port>> read_states();
    std::string peer_of(unsigned link);
    void read_field_counters(std::vector<Port>& ports, bool learn);
    void read_firmware_counters(std::vector<Port>& ports, bool learn);
    void read_older_counters(Port& port);

    nvml::Library& library_;
    nvml::Device device_;
    std::set<unsigned> absent_fields_, absent_port_counters_;
    bool learnt_ = false;
    std::map<unsigned, std::string> peers_;
};

}  // namespace linkhealth
