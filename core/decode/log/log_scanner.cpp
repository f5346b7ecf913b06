#include "decode/log/log_scanner.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/text.hpp"
#include "decode/log/event_list.hpp"
#include "decode/log/fabric_manager_messages.hpp"
#include "decode/log/nvidia_messages.hpp"
#include "decode/log/pci_messages.hpp"
#include "decode/log/phrase_finder.hpp"
#include "decode/log/take.hpp"
#include "model/event_kinds.hpp"

namespace linkhealth {
namespace {

constexpr std::string_view kernel_banner = "Linux version ";
constexpr std::size_t scan_block_bytes = std::size_t{64} << 10;
// Past this, a file is recognised only by the lines that hold a phrase.
constexpr std::size_t closely_read_bytes = std::size_t{1} << 20;

PhraseFinder finder_of_log_phrases(bool recognised) {
    std::vector<std::string_view> phrases{kernel_banner};
    if (!recognised) phrases.emplace_back("kernel: ");
    phrases.insert(phrases.end(), pci_phrases.begin(), pci_phrases.end());
    phrases.insert(phrases.end(), nvidia_phrases.begin(), nvidia_phrases.end());
    phrases.insert(phrases.end(), fabric_manager_phrases.begin(), fabric_manager_phrases.end());
    return PhraseFinder(phrases);
}

// The length of the text up to and with its last `end`; 0 without one.
std::size_t length_through_last(std::string_view text, char end) {
    const auto* found = static_cast<const char*>(text.empty() ? nullptr : memrchr(text.data(), end, text.size()));
    return found == nullptr ? 0 : static_cast<std::size_t>(found - text.data()) + 1;
}

bool is_kernel_banner(std::string_view message) {
    return take(message, kernel_banner) && take_number(message) && contains(message, "@");
}

LogOrigin origin_of_bare(std::string_view message) {
    if (is_nvidia_message(message) || is_pci_message(message) || is_kernel_banner(message)) return LogOrigin::kernel;
    return is_fabric_manager_message(message) ? LogOrigin::fabric_manager : LogOrigin::unstated;
}

// A saved log comes with no list of devices, so ours are those that our drivers speak of.
void drop_foreign_aer(std::vector<Event>& events) {
    std::set<std::string, std::less<>> ours;
    for (const Event& event : events) {
        const auto driver = event.details.find(event_detail::driver);
        if (driver == event.details.end() || driver->second == "mlx5_core" || driver->second.starts_with("nvidia")) {
            ours.insert(event.address);
        }
        if (const auto hop = event.details.find(event_detail::hop); hop != event.details.end())
            ours.insert(hop->second);
    }
    std::erase_if(events, [&](const Event& event) { return !ours.contains(event.address); });
}

}  // namespace

class LogScanner::Scan {
public:
    Scan(std::string_view name, std::optional<LiveLog> live)
        : name_(printable(name)), live_(std::move(live)), finder_(finder_of_log_phrases(live_.has_value())) {}

    bool recognised() const { return recognised_; }
    std::size_t sightings() const { return sightings_; }

    void feed_block(std::string_view bytes) {
        std::size_t whole = length_through_last(bytes, '\n');
        whole += length_through_last(bytes.substr(whole), '\r');
        auto whole_lines = bytes.substr(0, whole);
        if (whole > 0 && !unfinished_.empty()) {
            const auto ending = whole_lines.substr(0, whole_lines.find_first_of("\r\n"));
            hold(ending);
            whole_lines.remove_prefix(ending.size());
            scan_unfinished();
        }
        scan_lines(whole_lines);
        hold(bytes.substr(whole));
    }

    Readings finish() {
        scan_unfinished();
        Readings found;
        if (!live_ && !recognised_) return found;
        found.events = events_.take_events(name_);
        if (!live_) drop_foreign_aer(found.events);
        found.logs = {name_};
        return found;
    }

private:
    void hold(std::string_view part) { unfinished_ += part.substr(0, max_line_bytes - unfinished_.size()); }

    void scan_unfinished() {
        scan_lines(unfinished_);
        unfinished_.clear();
    }

    void scan_lines(std::string_view text) {
        // A colour code or a no-break space may sit inside a phrase.
        const bool decorated = contains(text, "\x1b") || contains(text, "\xC2\xA0") || contains(text, "\xEF\xBB\xBF");
        const std::string shown = decorated ? as_displayed(text) : "";
        if (decorated) text = shown;
        while (!text.empty()) {
            const bool closely = !live_ && !recognised_ && unrecognised_bytes_ < closely_read_bytes;
            const std::size_t hit = closely ? 0 : finder_.find(text);
            if (hit == std::string_view::npos) return;
            const std::size_t start = length_through_last(text.substr(0, hit), '\n');
            const std::size_t end = std::min(text.find('\n', hit), text.size());
            auto line = text.substr(start, end - start);
            if (closely) unrecognised_bytes_ += line.size() + 1;
            do {
                scan_line(before(line, "\r").substr(0, max_line_bytes));
            } while (take_through(line, "\r") && !line.empty());
            text.remove_prefix(std::min(end + 1, text.size()));
        }
    }

    void scan_line(std::string_view text) {
        LogLine line = parse_log_line(text);
        if (line.origin == LogOrigin::unstated) line.origin = origin_of_bare(line.message);
        if (line.origin != LogOrigin::kernel && line.origin != LogOrigin::fabric_manager) return;
        if (live_ && line.origin != live_->origin) return;
        if (!std::exchange(recognised_, true) && !live_) finder_ = finder_of_log_phrases(true);

        if (line.stamp.empty()) line.stamp.calendar = fabric_manager_opening_time(line.message);
        // A line without a stamp continues the record before it.
        if (!line.stamp.empty()) stamp_ = line.stamp;
        if (line.origin == LogOrigin::fabric_manager) {
            fabric_manager_.decode(line, sink_);
        } else if (is_nvidia_message(line.message)) {
            nvidia_.decode(line.message, sink_);
        } else if (is_kernel_banner(line.message)) {
            boot_ = line.stamp.calendar;
        } else {
            decode_pci_message(line.message, sink_);
        }
    }

    std::optional<std::uint64_t> minutes_after_boot() const {
        auto seconds = stamp_.uptime_s;
        if (!seconds && boot_ && stamp_.calendar) seconds = stamp_.calendar->second_of_year() - boot_->second_of_year();
        if (!seconds || *seconds < 0 || *seconds >= 3 * hour_s) return std::nullopt;
        return static_cast<std::uint64_t>(*seconds / minute_s);
    }

    void record(Sighting& seen) {
        ++sightings_;
        if (seen.has(event_detail::subcode)) seen.with(event_detail::minutes_after_boot, minutes_after_boot());
        if (!live_) return events_.add(seen, stamp_, std::nullopt);
        const auto age_s = live_->age_s(stamp_);
        if (age_s && (!live_->is_wanted || live_->is_wanted(seen.kind, seen.address))) events_.add(seen, stamp_, age_s);
    }

    std::string name_;
    std::optional<LiveLog> live_;
    PhraseFinder finder_;
    NvidiaDecoder nvidia_;
    FabricManagerDecoder fabric_manager_;
    EventList events_;
    SightingSink sink_ = [this](Sighting& seen) { record(seen); };

    std::string unfinished_;  // the start of a line whose end is yet to come
    bool recognised_ = false;
    std::size_t unrecognised_bytes_ = 0, sightings_ = 0;
    LogStamp stamp_;
    std::optional<CalendarTime> boot_;
};

LogScanner::LogScanner(std::string_view name, std::optional<LiveLog> live)
    : scan_(std::make_unique<Scan>(name, std::move(live))) {}

LogScanner::~LogScanner() = default;

void LogScanner::feed(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += scan_block_bytes) {
        scan_->feed_block(bytes.substr(at, scan_block_bytes));
    }
}

bool LogScanner::recognised() const { return scan_->recognised(); }

std::size_t LogScanner::sightings() const { return scan_->sightings(); }

Readings LogScanner::finish() { return scan_->finish(); }

}  // namespace linkhealth
