#pragma once

#include "readers/reader.hpp"

namespace linkhealth {

// Runs mlxlink or mstlink for what the more direct readers could not give. Needs root.
std::unique_ptr<Reader> make_mlxlink_reader();

}  // namespace linkhealth
