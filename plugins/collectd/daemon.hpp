#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What passes between collectd and the plugin. collectd's headers define ERROR, WARNING and VERSION as macros, so
// only daemon.cpp sees them.
namespace linkhealth::collectd {

inline constexpr std::size_t max_name_bytes = 127;
inline constexpr std::size_t max_message_bytes = 255;

struct Value {
    std::string instance, name;
    std::variant<double, std::int64_t> number;  // a gauge or a derive
};

enum class Severity { okay, warning, failure };

struct Notification {
    std::string instance, name, message;
    Severity severity;
};

struct Setting {
    std::string key;
    std::vector<std::string> values;
    bool is_block = false;
};

void dispatch(const std::vector<Value>& values, std::uint64_t interval);
void dispatch(const Notification& notification);
void log_error(const std::string& message);

// The plugin's side, called by the daemon. An exception is logged and never reaches it.
void configure(const Setting& setting);
void start();
void request_reading(std::uint64_t interval);
void stop();

}  // namespace linkhealth::collectd
