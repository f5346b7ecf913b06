#pragma once

#include <string>

#include "base/result.hpp"

namespace linkhealth {

// Writes a file that a user named, as the shell's ">" does: a device, a pipe or a link stays what it is.
Result<> write_output_file(const std::string& path, std::string_view content);

}  // namespace linkhealth
