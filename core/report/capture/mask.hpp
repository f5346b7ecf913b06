#pragma once

#include "config/config.hpp"
#include "model/snapshot.hpp"

namespace linkhealth {

// Replaces serials, GUIDs, UUIDs and host names wherever they stand, each always by the same stand-in. `own_host` is
// masked too, for saved output, which names no host.
void mask_identities(Snapshot& snapshot, Config& config, const std::string& own_host);

}  // namespace linkhealth
