#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace linkhealth {

// Hands over a file of any size block by block, for as long as `visit` returns true. "-" is standard input.
Result<> read_blocks(const std::string& path, const std::function<bool(std::string_view)>& visit);

}  // namespace linkhealth
