#include <ctime>

#include "base/text.hpp"
#include "cli/ordering.hpp"
#include "cli/table.hpp"
#include "host/clock.hpp"

namespace linkhealth {
namespace {

Result<double> parse_local_time(const std::string& text) {
    for (const char* format :
         {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
        std::tm fields{.tm_isdst = -1};
        const char* end = strptime(text.c_str(), format, &fields);
        if (end != nullptr && *end == '\0') return static_cast<double>(std::mktime(&fields));
    }
    return fail("--until: \"{}\" is not a local time such as 2027-01-31 or \"2027-01-31 08:00\"", text);
}

int list_silences(const Sources& sources) {
    auto observer = Observer::open(sources);
    if (!observer) return complain(observer.error());
    Table table{{"PORT", "ENDS IN", "REASON"}};
    for (const Silence& silence : observer->observe({}, default_timeout_s).snapshot.silences) {
        table.push_back({silence.match, duration_text(silence.until_unix_s - unix_s()), silence.reason});
    }
    fmt::print("{}", table.size() > 1 ? render_table(table) : "nothing is silenced\n");
    return 0;
}

}  // namespace

int run_silence(Invocation& invocation) {
    double for_s = 0;
    std::string until, reason;
    bool end = false;
    const Options options{duration_option("for", 0, "how long, as 30m, 4h or 2d", for_s),
                          text_option("until", "DATE", "until a local time", until),
                          text_option("reason", "TEXT", "shown beside the silenced findings", reason),
                          flag_option("end", 0, "end the silence now", end)};
    if (const auto over = invocation.parse(options, 0, 1)) return *over;
    const auto choices = std::ranges::count(std::array{for_s > 0, !until.empty(), end}, true);
    if (invocation.operands.empty() && choices == 0) return list_silences(invocation.sources);
    if (invocation.operands.empty() || choices != 1)
        return complain({"give a port and one of --for, --until and --end"});

    const auto until_s = until.empty() ? unix_s() + for_s : parse_local_time(until);
    if (!until_s) return complain(until_s.error());
    if (!until.empty() && *until_s <= unix_s()) return complain({"--until is in the past"});
    const std::string& match = invocation.operands.front();
    const auto change = [&](Orders& orders) {
        std::erase_if(orders.silences, [&](const Silence& silence) { return silence.match == match; });
        if (!end) orders.silences.push_back({match, *until_s, reason});
    };
    return give_order(invocation.sources, match, change,
                      end ? match + " is no longer silenced"
                          : fmt::format("{} is silenced for {}", match, duration_text(*until_s - unix_s())));
}

}  // namespace linkhealth
