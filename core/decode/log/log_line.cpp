#include "decode/log/log_line.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.hpp"
#include "decode/log/take.hpp"

namespace linkhealth {
namespace {

constexpr std::array<std::string_view, 12> month_names{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
constexpr std::array<int, 12> days_before_month{0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335};
constexpr std::array<std::string_view, 12> facility_names{"kern", "user", "mail", "daemon", "auth",     "syslog",
                                                          "lpr",  "news", "uucp", "cron",   "authpriv", "ftp"};
constexpr std::size_t microsecond_digits = 6;

// A priority is facility * 8 + level, and the kernel's facility is 0.
LogOrigin origin_of_priority(int priority) { return priority < 8 ? LogOrigin::kernel : LogOrigin::other; }

std::size_t take_digits(std::string_view& text) {
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    text.remove_prefix(count);
    return count;
}

// "14:44:41" or "14:44", in seconds.
std::optional<int> take_time_of_day(std::string_view& text) {
    auto rest = text;
    const auto hour = take_number(rest);
    const auto minute = hour && take(rest, ":") ? take_number(rest) : std::nullopt;
    const auto second = take(rest, ":") ? take_number(rest) : 0;
    if (!minute || !second || *hour > 23 || *minute > 59 || *second > 60) return std::nullopt;
    text = rest;
    return *hour * 3600 + *minute * 60 + *second;
}

// "2025-01-21T02:21:33" or with a blank for the T. The fraction and zone are left.
std::optional<CalendarTime> take_iso_time(std::string_view& text) {
    if (text.size() < 16 || text[4] != '-') return std::nullopt;
    auto rest = text;
    const auto year = take_number(rest);
    const auto month = take(rest, "-") ? take_number(rest) : std::nullopt;
    const auto day = take(rest, "-") ? take_number(rest) : std::nullopt;
    const auto second = take(rest, "T") || take(rest, " ") ? take_time_of_day(rest) : std::nullopt;
    if (!year || !month || !day || !second || *month < 1 || *month > 12 || *day > 31) return std::nullopt;
    text = rest;
    return CalendarTime{year, *month, *day, *second};
}

// "1737426093.498559" of journalctl's short-unix, as UTC. The fraction is left.
std::optional<CalendarTime> take_unix_time(std::string_view& text) {
    if (text.size() < 18 || text[10] != '.' || text[17] != ' ') return std::nullopt;
    auto rest = text;
    const auto seconds = take_number<std::uint32_t>(rest);
    if (!seconds || text.size() - rest.size() != 10) return std::nullopt;
    text = rest;
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(*seconds / 86400))};
    return CalendarTime{static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
                        static_cast<int>(static_cast<unsigned>(date.day())), static_cast<int>(*seconds % 86400)};
}

// "Jan  5 14:44:41", "Sun Feb 23 16:24:18" or "Dec 19 2024 19:17:49", in any language.
std::optional<CalendarTime> take_named_time(std::string_view& text) {
    constexpr int most_words = 4;
    auto rest = text;
    CalendarTime time{.day = 0};
    for (int count = 0; count <= most_words; ++count) {
        if (const auto second = time.day > 0 && count > 1 ? take_time_of_day(rest) : std::nullopt) {
            time.second_of_day = *second;
            text = rest;
            return time;
        }
        auto word = take_word(rest);
        if (word.empty() || word.back() == ':' || word.size() > 12) break;
        const auto* const month = std::ranges::find(month_names, word);
        if (month != month_names.end()) time.month = static_cast<int>(month - month_names.begin()) + 1;
        if (const auto number = take_number(word)) {
            if (*number <= 31) time.day = *number;
            if (*number > 31) time.year = number;
        }
    }
    return std::nullopt;
}

// "6,3964,206764307,-;" (the kernel's Documentation/ABI/testing/dev-kmsg).
bool take_kmsg_header(std::string_view& text, LogLine& line) {
    auto rest = text;
    const auto priority = take_number(rest);
    const auto sequence = priority && take(rest, ",") ? take_number<std::uint64_t>(rest) : std::nullopt;
    const auto microseconds = sequence && take(rest, ",") ? take_number<std::uint64_t>(rest) : std::nullopt;
    const bool flagged = rest.starts_with(",-") || rest.starts_with(",c") || rest.starts_with(",+");
    if (!microseconds || !flagged || !take_through(rest, ";")) return false;
    line.origin = origin_of_priority(*priority);
    line.sequence = sequence;
    line.stamp.uptime_s = static_cast<double>(*microseconds) / 1e6;
    text = rest;
    return true;
}

// "<4>" of dmesg --raw and of syslog on the wire, or "kern  :warn  : " of dmesg --decode.
void take_facility(std::string_view& text, LogLine& line) {
    auto rest = text;
    if (take(rest, "<")) {
        const auto priority = take_number(rest);
        if (!priority || !take(rest, ">")) return;
        take(rest, "1 ");
        line.origin = origin_of_priority(*priority);
    } else {
        if (rest.size() < 15 || rest[6] != ':' || rest[13] != ':') return;
        const auto facility = trim(rest.substr(0, 6));
        if (std::ranges::find(facility_names, facility) == facility_names.end()) return;
        line.origin = facility == "kern" ? LogOrigin::kernel : LogOrigin::other;
        rest.remove_prefix(14);
    }
    take_blanks(rest);
    text = rest;
}

void suppose_origin(LogLine& line, LogOrigin origin) {
    if (line.origin == LogOrigin::unstated) line.origin = origin;
}

// "  851.885993", with dmesg's "<0.000012>" after it or not. dmesg --human gives "+0.000012", which is no time.
bool read_uptime(std::string_view inside, LogLine& line) {
    const bool relative = take(inside, "+");
    const auto seconds = take_number<std::uint64_t>(inside);
    if (!seconds || !take(inside, ".")) return false;
    const auto length = inside.size();
    const auto microseconds = take_number(inside);
    if (!microseconds || length - inside.size() != microsecond_digits) return false;
    if (!relative) line.stamp.uptime_s = static_cast<double>(*seconds) + *microseconds / 1e6;
    return true;
}

// Fabric Manager's "[ERROR] [tid 841] ".
bool take_fabric_manager_level(std::string_view& text) {
    for (const std::string_view level : {"[INFO]", "[ERROR]", "[WARNING]", "[FATAL]", "[CRITICAL]", "[DEBUG]"}) {
        if (!take(text, level)) continue;
        take_blanks(text);
        if (text.starts_with("[tid ")) take_through(text, "]");
        take_blanks(text);
        return true;
    }
    return false;
}

// The printk caller, "[ T1234]" or "[    C3]".
void take_caller(std::string_view& text) {
    auto rest = text;
    if (!take(rest, "[")) return;
    take_blanks(rest);
    if (!(take(rest, "T") || take(rest, "C")) || take_digits(rest) == 0 || !take(rest, "]")) return;
    take_blanks(rest);
    text = rest;
}

bool take_bracketed_stamp(std::string_view& text, LogLine& line) {
    if (!text.starts_with('[')) return false;
    auto rest = text;
    if (!take_through(rest, "]")) return false;
    auto inside = text.substr(1, text.size() - rest.size() - 2);
    take_blanks(inside);
    take_blanks(rest);
    const bool is_dmesg_minute = inside.size() == 11 && inside[5] == ' ' && inside[8] == ':';  // "Jan21 02:21"
    if (read_uptime(inside, line) || is_dmesg_minute) {
        suppose_origin(line, LogOrigin::kernel);
    } else if (auto time = take_named_time(inside)) {
        take_blanks(inside);
        // dmesg -T ends in the year, and Fabric Manager has it before the time. Web servers put "[error]" next.
        if (time->year && take_fabric_manager_level(rest)) suppose_origin(line, LogOrigin::fabric_manager);
        if (const auto year = take_number(inside)) {
            time->year = year;
            if (!rest.starts_with('[')) suppose_origin(line, LogOrigin::kernel);
        }
        line.stamp.calendar = time;
    } else {
        return false;
    }
    take_caller(rest);
    text = rest;
    return true;
}

bool take_plain_stamp(std::string_view& text, LogLine& line) {
    auto rest = text;
    if (rest.size() > 8 && rest[3] == ' ' && rest[8] == '-') rest.remove_prefix(4);  // a weekday
    auto time = take_iso_time(rest);
    // Only dmesg writes microseconds after a comma.
    if (time && take(rest, ",") && take_digits(rest) == microsecond_digits) suppose_origin(line, LogOrigin::kernel);
    if (!time) {
        rest = text;
        time = take_unix_time(rest);
    }
    if (!time) time = take_named_time(rest);
    if (!time) return false;
    if (!rest.starts_with(' ')) take_word(rest);  // the fraction and zone
    take_blanks(rest);
    line.stamp.calendar = time;
    text = rest;
    return true;
}

LogOrigin origin_of_program(std::string_view program, std::string_view message) {
    if (program == "kernel") return LogOrigin::kernel;
    const bool about_service =
        program == "systemd" && (contains(message, "fabricmanager") || contains_any_case(message, "fabric manager"));
    // syslog may cut a tag to 15 letters.
    return about_service || contains(program, "fabricm") ? LogOrigin::fabric_manager : LogOrigin::other;
}

// As in an inventory's "kernel: 6.1.0".
bool is_kernel_version(std::string_view text) { return take_digits(text) > 0 && text.starts_with('.'); }

// "host kernel: " or "host program[pid]: ", within the next few words. Without a pid, "name: " may as well begin a
// kernel message, so it is a tag only where one must come.
bool take_tag(std::string_view& text, LogLine& line, int most_words, bool must_come) {
    auto rest = text;
    for (int count = 0; count < most_words; ++count) {
        const auto word = take_word(rest);
        const bool structured = word == "kernel" && take(rest, "- - - ");  // RFC 5424
        if (!structured && !word.ends_with(':')) continue;
        const auto program = before(structured ? word : word.substr(0, word.size() - 1), "[");
        if (program != "kernel" && !word.ends_with("]:") && (!must_come || program == "NVRM")) return false;
        if (program == "kernel" && is_kernel_version(rest)) return false;
        if (line.origin != LogOrigin::other || program != "kernel") line.origin = origin_of_program(program, rest);
        text = rest;
        return true;
    }
    return false;
}

bool take_prefix(std::string_view& text, LogLine& line) {
    if (take_kmsg_header(text, line)) return true;
    const auto length = text.size();
    take_facility(text, line);
    const bool plain_stamp = !take_bracketed_stamp(text, line) && take_plain_stamp(text, line);
    if (line.origin == LogOrigin::fabric_manager) return true;
    const bool is_syslog = plain_stamp && line.origin == LogOrigin::unstated && !text.starts_with("mlx5_");
    if (take_tag(text, line, plain_stamp ? 3 : 2, is_syslog)) take_bracketed_stamp(text, line);
    return text.size() < length;
}

}  // namespace

double CalendarTime::second_of_year() const {
    return (days_before_month[static_cast<std::size_t>(month - 1)] + day - 1) * 86400.0 + second_of_day;
}

LogLine parse_log_line(std::string_view text) {
    // A crash leaves NULs in a log, and mail quotes it.
    while (!text.empty() && (text[0] == ' ' || text[0] == '\t' || text[0] == '\0' || text[0] == '>')) {
        text.remove_prefix(1);
    }
    LogLine line{.message = text};
    if (text.starts_with("NVRM: ") || text.starts_with("mlx5_core ")) return line;
    // grep puts "file:" and "line:" in front, pdsh and clush "host: ".
    constexpr int most_labels = 2;
    auto rest = text;
    for (int labels = 0; !take_prefix(rest, line); ++labels) {
        const auto label = before(rest, ":");
        if (labels == most_labels || contains(label, " ") || !take_through(rest, ":")) return line;
        take_blanks(rest);
        if (rest.starts_with("NVRM: ") || rest.starts_with("mlx5_core ")) break;
    }
    line.message = rest;
    return line;
}

}  // namespace linkhealth
