#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "decode/log/log_line.hpp"
#include "decode/log/sighting.hpp"

namespace linkhealth {

// Each line that FabricManagerDecoder understands holds one of these.
inline constexpr auto fabric_manager_phrases = std::to_array<std::string_view>(
    {"fabricmanager", "Fabric Manager", "fabric manager", "configured all the available", "detected NVSwitch",
     "NVSwitch driver", "NOTHING_TO_DO", "don't match with", "initialization failed", "Trunk port failure"});

// Whether a message without any prefix is plainly Fabric Manager's.
bool is_fabric_manager_message(std::string_view message);
// The time in "Fabric Manager Log initializing at: 12/19/2024 22:08:53.808", the one line of its kind with no prefix.
std::optional<CalendarTime> fabric_manager_opening_time(std::string_view message);

// The messages of Fabric Manager, of its start script, and of systemd about both.
class FabricManagerDecoder {
public:
    void decode(const LogLine& line, const SightingSink& sink);

private:
    bool is_new_exit(const LogStamp& stamp) const;

    std::optional<LogStamp> quit_;  // when this run of the service was seen to end
};

}  // namespace linkhealth
