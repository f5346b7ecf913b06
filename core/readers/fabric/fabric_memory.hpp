#pragma once

#include "model/fabric_terms.hpp"

namespace linkhealth {

// Compares a whole scan with what `memory` says of earlier ones, and updates the memory, which starts empty.
// The scan's counters get their growth, and the cables that have vanished are added to it as down.
void compare_with_earlier_scans(Fabric& scan, std::string& memory, double now_s);

}  // namespace linkhealth
