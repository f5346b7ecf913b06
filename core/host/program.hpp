#pragma once

#include <atomic>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace linkhealth {

// Exit codes are left out on purpose: inside collectd they cannot be had, and mlxlink's say nothing.
struct ProgramOutput {
    std::string out, err;
};

struct ProgramLimits {
    // On the steady clock. A reader needs none: its worker has one, and its tool gets the worker's SIGTERM.
    double deadline_s = std::numeric_limits<double>::infinity();
    std::size_t max_bytes = std::size_t{1} << 20;
    const std::atomic<bool>* cancelled = nullptr;
};

// Runs arguments[0], a path, without a shell. Past a limit (ETIMEDOUT, EFBIG) the program gets SIGTERM and is not
// waited for: SIGKILL could leave a semaphore held inside the card.
Result<ProgramOutput> run_program(const std::vector<std::string>& arguments, const ProgramLimits& limits = {});

// Looks in the system's directories only, since PATH is the caller's to choose.
std::optional<std::string> find_system_program(std::string_view name);
// The file that this code was loaded from: the program, or the collectd plugin.
std::string own_binary_path();
bool running_as_root();
unsigned user_id();

}  // namespace linkhealth
