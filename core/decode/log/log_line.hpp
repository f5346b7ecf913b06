#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace linkhealth {

// A wall-clock time as a log wrote it, in the host's own zone.
struct CalendarTime {
    std::optional<int> year;
    int month = 1;  // also for a month's name in another language
    int day = 1;
    int second_of_day = 0;

    // Counted in a leap year, so that stamps with and without a year compare.
    double second_of_year() const;
};

struct LogStamp {
    std::optional<double> uptime_s;
    std::optional<CalendarTime> calendar;

    bool empty() const { return !uptime_s && !calendar; }
};

// Who wrote a line, by its prefix.
enum class LogOrigin { unstated, kernel, fabric_manager, other };

struct LogLine {
    LogOrigin origin = LogOrigin::unstated;
    LogStamp stamp;
    std::optional<std::uint64_t> sequence;  // of a /dev/kmsg record
    std::string_view message;
};

// Splits off whatever dmesg, journalctl, syslog, /dev/kmsg or Fabric Manager put before the message.
LogLine parse_log_line(std::string_view text);

}  // namespace linkhealth
