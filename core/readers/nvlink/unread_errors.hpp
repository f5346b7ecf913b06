#pragma once

#include "model/port.hpp"

// The resident NVML reader leaves a link's bit errors unread in most sweeps. It marks them, and the sampler puts the
// last reading in their place.
namespace linkhealth {

void mark_errors_unread(Port& port);

// Both lists are in the reader's order. A mark that `earlier` has nothing for becomes a gap that says so.
void carry_over_errors(std::vector<Port> earlier, std::vector<Port>& ports);

}  // namespace linkhealth
