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
    // False where the library lacks the function to ask with, so that listing no link says nothing.
    bool can_ask_states() const { return can_ask_states_; }

private:
    nvml::Answer<std::vector<Port>> read_states();
    std::string peer_of(unsigned link);
    // Gives, by link number, the error of each link that is up and has lost a BER to it.
    std::map<int, nvml::Status> read_field_counters(std::vector<Port>& ports, bool learn);
    void read_firmware_counters(std::vector<Port>& ports, bool learn);
    void read_older_counters(Port& port);

    nvml::Library& library_;
    nvml::Device device_;
    std::set<unsigned> absent_fields_, absent_port_counters_;
    bool learnt_ = false;
    bool can_ask_states_ = true;
    std::map<unsigned, std::string> peers_;
};

}  // namespace linkhealth
