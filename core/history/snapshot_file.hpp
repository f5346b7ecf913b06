#pragma once

#include <string>

#include "model/snapshot.hpp"

// The file through which samplers speak to adapters, and how long what it says holds.
namespace linkhealth {

inline constexpr double oldest_usable_snapshot_s = 180;

// Root reads none that another user could have written.
Result<Snapshot> load_snapshot(const std::string& path);
// Readable by all, and never seen in part.
Result<> store_snapshot(const std::string& path, std::string_view json);

// Stale for one of another boot.
Reading<double> snapshot_age_s(const Snapshot& snapshot, const Moment& now);

// What stands for a sweep that could not be made.
Snapshot failed_sweep(const std::string& host, const Error& error);

}  // namespace linkhealth
