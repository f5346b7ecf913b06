#include <set>

#include "base/json_value.hpp"
#include "base/text.hpp"
#include "decode/mlxlink/cut.hpp"
#include "decode/mlxlink/rows.hpp"

namespace linkhealth::mlxlink {
namespace {

constexpr auto section_titles = std::to_array<std::string_view>(
    {"operationalinfo", "supportedinfo", "troubleshootinginfo", "toolinformation", "moduleinfo",
     "physicalcountersandberinfo", "eyeopeninginfo", "eyeopeninginfo(pcie)", "histogramoffecerrors",
     "pcieoperational(enabled)info", "managementpcieperformancecountersinfo", "cableddminformation", "ddmthresholds"});

// A second of any of these begins another call. Other keys recur within one, as in the DDM flags.
constexpr auto once_per_call = std::to_array<std::string_view>(
    {"state", "depth,pcieindex,node", "linkspeedactive(enabled)", "statusopcode", "timesincelastclear[min]",
     "rawphysicalber", "effectivephysicalber", "effectivephysicalerrors", "symbolerrors", "rawphysicalerrorsperlane",
     "rxpowercurrent[dbm]", "temperature[c]", "identifier", "bin0"});

// The length of the JSON object at the start of `text`, or nothing if it never closes.
std::optional<std::size_t> object_length(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quoted && letter == '\\') ++at;
        if (letter == '"') quoted = !quoted;
        if (!quoted && letter == '{') ++depth;
        if (!quoted && letter == '}' && --depth == 0) return at + 1;
    }
    return std::nullopt;
}

std::string option_value(const std::vector<std::string_view>& command, std::string_view short_name,
                         std::string_view long_name) {
    for (std::size_t i = 0; i + 1 < command.size(); ++i) {
        if (command[i] == short_name || command[i] == long_name) return std::string(command[i + 1]);
    }
    return "";
}

class TranscriptReader {
public:
    Transcript read(std::string_view text) {
        const bool ends_in_mid_line = !text.empty() && !contains("\r\n", text.substr(text.size() - 1));
        std::string_view last_line;
        while (!(text = trim(text)).empty() && transcript_.excess.empty()) {
            const bool is_json = text.starts_with('{') && (trim(text.substr(1)).starts_with('"') || text.size() == 1);
            const auto length = is_json ? object_length(text) : std::min(text.find_first_of("\r\n"), text.size());
            if (!length) {
                transcript_.cut = "the JSON ends before it closes";
                break;
            }
            last_line = trim(text.substr(0, *length));
            is_json ? take_json(last_line) : take_line(last_line);
            text.remove_prefix(*length);
        }
        if (transcript_.cut.empty()) transcript_.cut = sign_of_cut(call_, ends_in_mid_line ? last_line : "");
        end_call();
        if (!transcript_.excess.empty()) return {.excess = transcript_.excess};
        for (const auto& device : named_) {
            const bool answered = std::ranges::count(transcript_.calls, device, &Rows::device) > 0;
            if (!answered && transcript_.errors.empty()) transcript_.errors.push_back("no output for " + device);
        }
        return std::move(transcript_);
    }

private:
    void end_call() {
        if (is_mlxlink_call(call_) && !call_.values.empty()) {
            transcript_.calls.push_back(call_);
            kept_rows_ += call_.values.size();
        }
        call_ = Rows{.device = call_.device};
        if (transcript_.calls.size() > max_calls || kept_rows_ > max_rows)
            transcript_.excess = fmt::format("more than the limit of {} calls or {} rows", max_calls, max_rows);
    }

    // Other text has keys too, and no end of a call that would let go of them.
    void add_row(std::string key, std::string_view value) {
        if (call_.values.size() == longest_call) end_call();
        call_.values.try_emplace(std::move(key), value);
    }

    void take_line(std::string_view line) {
        const std::string key = normal_key(before(line, ":"));
        if (line.starts_with("-E-")) {
            transcript_.errors.push_back(printable(trim(line.substr(3))));
        } else if (contains(line, "mlxlink") || contains(line, "mstlink")) {
            take_command(line);
        } else if (std::ranges::find(section_titles, key) != section_titles.end()) {
            if ((key == "operationalinfo" && call_.has("state")) ||
                (key.starts_with("pcieoperational") && !call_.values.empty()))
                end_call();
            call_.last_title = key;
            call_.last_key.clear();
        } else if (contains(line, ":")) {
            if (call_.has(key) && std::ranges::find(once_per_call, key) != once_per_call.end()) end_call();
            add_row(key, trim(after(line, ":")));
            call_.last_key = key;
        }
    }

    void take_command(std::string_view line) {
        if (contains(line, "not found") || contains(line, "unrecognized"))
            transcript_.errors.push_back(printable(line));
        const auto command = words(line);
        const std::string device = option_value(command, "-d", "--device");
        if (device.empty()) return;
        if (transcript_.cut.empty()) transcript_.cut = sign_of_cut(call_, "");
        end_call();
        const std::string port = option_value(command, "-p", "--port");
        call_.device = printable(port.empty() || port == "1" ? device : device + ":" + port);
        if (named_.size() < max_named_devices) named_.insert(call_.device);
    }

    void take_json(std::string_view document) {
        const auto json = parse_json(document);
        if (!json) {
            transcript_.cut = json.error().message;
            return;
        }
        end_call();
        flatten("", *json);
        if (const auto message = call_.text({"message"});
            !message.empty() && message != "success" && !is_mlxlink_call(call_)) {
            transcript_.errors.push_back(message);
        }
        end_call();
    }

    void flatten(std::string_view key, JsonValue json) {
        if (const auto list = json.member("values")) return flatten(key, *list);
        if (json.is_object())
            return json.for_each_member([&](std::string_view name, JsonValue member) { flatten(name, member); });
        std::vector<std::string> cells;
        const auto add = [&](JsonValue cell) {
            if (cell.string()) cells.emplace_back(trim(*cell.string()));
            if (cell.number())
                cells.push_back(cell.count() ? std::to_string(*cell.count()) : fmt::to_string(*cell.number()));
        };
        add(json);
        json.for_each_item(add);
        add_row(normal_key(key), fmt::format("{}", fmt::join(cells, ",")));
    }

    static constexpr std::size_t max_named_devices = 1024;
    static constexpr std::size_t max_calls = 50'000, max_rows = 1'000'000, longest_call = 10'000;

    std::set<std::string> named_;
    Transcript transcript_;
    Rows call_;
    std::size_t kept_rows_ = 0;
};

}  // namespace

Transcript read_transcript(std::string_view text) { return TranscriptReader().read(text); }

}  // namespace linkhealth::mlxlink
