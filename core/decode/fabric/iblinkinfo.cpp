#include <fmt/format.h>

#include "base/text.hpp"
#include "decode/fabric/tools.hpp"

namespace linkhealth {
namespace {

// Removes the last word from `text`, and gives it.
std::string_view pop_word(std::string_view& text) {
    text = trim(text);
    const std::string_view word = text.substr(text.find_last_of(" \t") + 1);
    text = trim(text.substr(0, text.size() - word.size()));
    return word;
}

// The tools print the signalling rate of a lane.
Reading<double> nominal_lane_gbps(double signalled) {
    for (const double nominal : {2.5, 5.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0}) {
        if (signalled >= nominal && signalled < 1.1 * nominal) return nominal;
    }
    return Missing::malformed;
}

// " 4X 25.78125 Gbps Active/ LinkUp", or "Down/ Polling".
std::optional<Link> link_between_arrows(std::string_view printed) {
    const std::string text = lower_case(printed);
    const auto left = words(before(text, "/"));
    const std::string_view physical = trim(before(after(text, "/"), ")"));
    if (left.empty() || physical.empty()) return std::nullopt;
    if (left.back() == "down") return link_at(physical == "disabled" ? LinkState::disabled : LinkState::down);
    const auto rate = left.size() > 2 ? parse_double(left[1]) : std::nullopt;
    return link_at(left.back().starts_with("act") ? LinkState::up : LinkState::inactive,
                   {port_number(before(left.front(), "x")), Missing::malformed}, nominal_lane_gbps(rate.value_or(0)));
}

// Outside line mode, a far end is given by its LID alone.
class GuidsByAddress {
public:
    void learn(const FabricEnd& end, std::string_view lid) {
        const auto [at, is_new] = guids_.try_emplace(address(end, lid), end.guid);
        if (!is_new && at->second != end.guid) at->second.clear();
    }
    std::string guid(const FabricEnd& end, std::string_view lid) const {
        const auto found = guids_.find(address(end, lid));
        return found == guids_.end() ? "" : found->second;
    }

private:
    // Without a subnet manager every LID is 0.
    static std::string address(const FabricEnd& end, std::string_view lid) {
        return lid == "0" ? "0 " + end.node : std::string(lid);
    }
    std::unordered_map<std::string, std::string> guids_;
};

// "Switch: 0x506b4b0300820910 name:", or "CA: name:".
std::optional<FabricEnd> node_heading(std::string_view line) {
    const std::string kind = lower_case(before(line, ":").substr(0, 8));
    if (!line.ends_with(':') || (kind != "switch" && kind != "ca" && kind != "router")) return std::nullopt;
    const std::string_view rest = trim(after(line.substr(0, line.size() - 1), ":"));
    if (kind != "switch") return printed_end("", rest, 0);
    const std::string_view guid = rest.substr(0, rest.find_first_of(" \t"));
    return printed_end(guid, rest.substr(guid.size()), 0, true);
}

FabricEnd near_end_of(const LinkLine& line, const FabricEnd& heading) {
    if (contains(line.start, "\"")) return printed_end(before(line.start, "\""), outermost(line.start, '"'), line.port);
    return printed_end(line.start.empty() ? heading.guid : line.start, heading.node, line.port, heading.is_switch);
}

}  // namespace

std::string_view outermost(std::string_view text, char mark) {
    const auto first = text.find(mark);
    const auto last = text.rfind(mark);
    return first == last ? "" : text.substr(first + 1, last - first - 1);
}

std::optional<LinkLine> parse_link_line(std::string_view line) {
    if (!contains(line, ")==>")) return std::nullopt;
    std::string_view near = before(line, "==(");
    near = near.substr(0, near.rfind('['));
    const auto port = port_number(pop_word(near));
    const std::string_view lid = pop_word(near);
    const auto link = link_between_arrows(before(after(line, "==("), "==>"));
    if (!port || !link) return std::nullopt;

    LinkLine parsed{.start = near, .lid = lid, .port = *port, .link = *link};
    const std::string_view far_text = after(line, ")==>");
    std::string_view far = before(far_text, "[");
    const auto far_port = port_number(pop_word(far));
    parsed.far_lid = pop_word(far);
    if (far_port && !link->is_down()) parsed.far = printed_end(far, outermost(far_text, '"'), *far_port);
    return parsed;
}

void take_iblinkinfo(const TextLines& text, FabricBuilder& fabric) {
    std::vector<std::pair<FabricEnd, LinkLine>> ports;
    GuidsByAddress guids;
    FabricEnd heading;
    for (const std::string_view line : text) {
        if (auto node = node_heading(line)) heading = std::move(*node);
        if (!contains(line, "==(") || contains_any_case(line.substr(0, 12), "link info")) continue;
        auto parsed = parse_link_line(line);
        FabricEnd near = parsed ? near_end_of(*parsed, heading) : FabricEnd{};
        if (near.guid.empty()) {
            if (parsed || !ports.empty())
                fabric.complain_of_blind_spot(fmt::format("a line of iblinkinfo is cut or lacks its node: {}", line));
            continue;
        }
        if (fabric.is_full(ports.size())) break;
        guids.learn(near, parsed->lid);
        ports.emplace_back(std::move(near), std::move(*parsed));
    }
    for (auto& [near, line] : ports) {
        fabric.has_links = true;
        if (!line.far) {
            fabric.add_port(std::move(near), line.link);
            continue;
        }
        if (line.far->guid.empty()) line.far->guid = guids.guid(*line.far, line.far_lid);
        if (line.far->guid.empty()) line.far->is_switch = !near.is_switch;
        fabric.add_cable(std::move(near), std::move(*line.far), line.link);
    }
}

}  // namespace linkhealth
