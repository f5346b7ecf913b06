#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "model/readings.hpp"

namespace linkhealth {

struct ScannedFile {
    std::string bytes;         // of a log: its beginning, and after that the lines that may be a tool's
    std::optional<Error> cut;  // why `bytes` end early, which matters only if they are a tool's output
    Readings log;              // with nothing in `logs` if the file holds none
};

// Reads a saved file once, since it may be a pipe. A log may be of any size; anything else is refused past the limit.
Result<ScannedFile> scan_file(const std::string& path, const std::string& label, std::size_t max_bytes);

}  // namespace linkhealth
