#pragma once

#include <array>
#include <string_view>

namespace linkhealth {

// For the layers that cannot see the readers. The reader table does not compile unless it has exactly these.
inline constexpr auto reader_names =
    std::to_array<std::string_view>({"sysfs", "hwmon", "eeprom", "registers", "ethtool", "mlxlink", "kmsg",
                                     "fabric_manager", "fabric", "nvml", "nvswitch", "scheduler", "site"});

}  // namespace linkhealth
