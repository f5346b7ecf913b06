#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace linkhealth::nagios {

// Replaces each --extra-opts[=[SECTION][@FILE]] with that ini section's options. They go first, so the command line
// wins.
Result<std::vector<std::string>> expand_extra_opts(const std::vector<std::string>& arguments);

}  // namespace linkhealth::nagios
