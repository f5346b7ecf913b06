#pragma once

#include "model/fabric_terms.hpp"

namespace linkhealth {

// Compares a whole scan with what `memory` says of earlier ones, and updates the memory, which starts empty.
// The scan's counters get their growth, and the cables that have vanished are added to it as down.
void compare_with_earlier_scans(Fabric& scan, std::string& memory, double now_s);

// Drops the growth and drops of the cables that `match` names and, with `cable_too`, that they were ever there.
// It names a cable by one end, or by both as findings do, with wildcards.
void forget_cables(std::string& memory, std::string_view match, bool cable_too);

// The fabric reader's note that holds its memory.
inline constexpr const char* fabric_memory_note = "earlier scans";

}  // namespace linkhealth
