#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "decode/log/log_line.hpp"
#include "model/readings.hpp"

namespace linkhealth {

// What a reader of this host's own log knows, and a saved log does not.
struct LiveLog {
    LogOrigin origin = LogOrigin::kernel;  // lines of any other are ignored
    // Nothing for a line that is too old to count.
    std::function<std::optional<double>(const LogStamp&)> age_s;
    std::function<bool(std::string_view kind, const std::string& address)> is_wanted;  // optional
};

// Turns a kernel or Fabric Manager log of any size into events, in constant memory.
class LogScanner {
public:
    static constexpr std::size_t max_line_bytes = 4096;  // the rest of a longer line is ignored

    explicit LogScanner(std::string_view name, std::optional<LiveLog> live = std::nullopt);
    ~LogScanner();

    // The next bytes, cut anywhere.
    void feed(std::string_view bytes);
    // Whether some line so far could only be from such a log. A last line without its newline counts after finish().
    bool recognised() const;
    // The lines so far that told of an event.
    std::size_t sightings() const;
    // `events` and `logs`; neither for a saved file that was not recognised.
    Readings finish();

private:
    class Scan;
    std::unique_ptr<Scan> scan_;
};

}  // namespace linkhealth
