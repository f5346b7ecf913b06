#pragma once

namespace linkhealth {

// How much a sweep does, from the least to the most.
enum class Freshness {
    recent_sweep,  // nothing, if another process has just swept
    due_readers,
    all_readers,
    every_source,  // fallbacks too, where a better source has answered
};

}  // namespace linkhealth
