#pragma once

#include <bitset>
#include <set>

#include "decode/nvlink/link_counters.hpp"
#include "host/nvml.hpp"
#include "model/nvlink.hpp"
#include "readers/reader.hpp"

namespace linkhealth {

Gap nvml_gap(nvml::Library& library, nvml::Status status, std::string_view what);

// A counter that the GPU has, and gave an error for.
struct FailedCount {
    const LinkCounter* counter;
    nvml::Status status;
};
using FailedCounts = std::map<int, std::vector<FailedCount>>;  // by link number

// What tells that a link has changed its state, or has retrained since.
struct LinkCourse {
    int number = 0;
    Reading<LinkState> state;
    Reading<std::uint64_t> drops, failed_recoveries;
    bool operator==(const LinkCourse&) const = default;
};

// Reads one GPU's NVLinks. It learns what the GPU cannot answer, and stops asking for that.
class GpuLinks {
public:
    GpuLinks(nvml::Library& library, nvml::Device device) : library_(library), device_(device) {}

    // One port for each link that the GPU has, with its number and groups. An error where it can tell of none.
    // Bit errors are read where they are due, and whenever a link has changed or failed to answer.
    nvml::Answer<std::vector<Port>> read(bool bit_errors_due);
    // If not, the last read() has put no more than the drops into each port's `errors`.
    bool has_read_bit_errors() const { return has_read_bit_errors_; }
    // False where the library lacks the function to ask with, so that listing no link says nothing.
    bool can_ask_states() const { return can_ask_states_; }

private:
    enum class Kind { events, bit_errors };
    static Kind kind_of(const LinkCounter& counter);

    nvml::Answer<std::vector<Port>> read_states();
    std::string peer_of(unsigned link);
    FailedCounts read_counters(std::vector<Port>& ports, bool bit_errors_due);
    void read_field_counters(std::vector<Port>& ports, Kind kind, bool learn, FailedCounts& failed);
    void read_firmware_counters(std::vector<Port>& ports, Kind kind, bool learn, FailedCounts& failed);
    void note_failures(Port& port, const std::vector<FailedCount>& failed);
    void read_older_counters(Port& port);

    nvml::Library& library_;
    nvml::Device device_;
    std::set<unsigned> absent_fields_, absent_port_counters_;
    bool learnt_ = false;
    bool can_ask_states_ = true;
    std::map<unsigned, std::string> peers_;
    bool has_read_bit_errors_ = false;
    // As of the last reading of bit errors, if nothing failed in it.
    std::vector<LinkCourse> courses_;
    std::bitset<max_nvlinks> links_with_errors_;
};

}  // namespace linkhealth
