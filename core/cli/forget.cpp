#include "cli/ordering.hpp"
#include "host/clock.hpp"

namespace linkhealth {

int run_forget(Invocation& invocation) {
    bool history_only = false;
    const Options options{
        flag_option("history", 0, "forget errors, drops and trends, but still expect the port up", history_only)};
    if (const auto over = invocation.parse(options, 1, 1)) return *over;
    const std::string& match = invocation.operands.front();
    return give_order(
        invocation.sources, match, [&](Orders& orders) { orders.forgets.push_back({match, !history_only, unix_s()}); },
        fmt::format("{}{} is forgotten", history_only ? "the history of " : "", match));
}

}  // namespace linkhealth
