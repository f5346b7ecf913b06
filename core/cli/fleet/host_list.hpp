#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace linkhealth::fleet {

// Host names, apart by lines, blanks, commas or semicolons. "#" starts a comment.
Result<std::vector<std::string>> read_host_list(const std::string& path);

}  // namespace linkhealth::fleet
