#pragma once

#include <string>

#include "base/reflect.hpp"

namespace linkhealth {

// Ages and windows go by the boot and its uptime. The wall clock may step, and is only for people.
struct Moment {
    std::string boot_id;
    double uptime_s = 0;
    double unix_s = 0;
    LH_FIELDS(boot_id, uptime_s, unix_s)

    bool follows(const Moment& earlier) const { return boot_id == earlier.boot_id && uptime_s >= earlier.uptime_s; }
};

}  // namespace linkhealth
