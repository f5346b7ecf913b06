#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace linkhealth {

// Refuses a relative path and, for root, a file that another user could change or replace (EPERM): by writing to it,
// or to a directory or link on the way to it.
Result<> check_trusted_code(const std::string& path);

// The same for a program, and for each argument that is the path of a file, as a script is.
Result<> check_trusted_command(const std::vector<std::string>& command);

}  // namespace linkhealth
