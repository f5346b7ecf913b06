#pragma once

#include <string>

#include "base/result.hpp"
#include "model/readings.hpp"

namespace linkhealth {

struct ScannedFile {
    std::string bytes;  // empty for a large log, which is not kept
    Readings log;       // with nothing in `logs` if the file holds none
};

// Reads a saved file once, since it may be a pipe. A log may be of any size; anything else is refused past the limit.
Result<ScannedFile> scan_file(const std::string& path, const std::string& label, std::size_t max_bytes);

}  // namespace linkhealth
