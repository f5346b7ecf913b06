#pragma once

#include "base/reflect.hpp"

namespace linkhealth {

LH_ENUM(DeviceKind, nic, gpu, nvswitch)

}  // namespace linkhealth
