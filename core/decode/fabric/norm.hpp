#pragma once

#include "model/fabric_terms.hpp"

namespace linkhealth {

// For each cable that is narrower or slower than cables like it, sets `link.cable_modes` to their speed and lanes.
void mark_cables_below_norm(std::vector<FabricCable>& cables);

}  // namespace linkhealth
