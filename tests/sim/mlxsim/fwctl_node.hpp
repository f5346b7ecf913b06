#pragma once

#include <string>

#include "firmware.hpp"

namespace mlxsim {

// The firmware of the function that lists a node such as "fwctl3" in its fwctl directory.
Firmware& firmware_behind(const std::string& node);

// An ioctl on a fwctl node. Returns 0 or an errno.
int fwctl_request(Firmware& firmware, unsigned long request, void* argument);

}  // namespace mlxsim
