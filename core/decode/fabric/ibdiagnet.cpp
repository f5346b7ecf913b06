#include <span>

#include "base/text.hpp"
#include "decode/fabric/csv.hpp"
#include "decode/fabric/port_counter_names.hpp"
#include "decode/fabric/tools.hpp"

namespace linkhealth {
namespace {

// The rows between START_NAME and END_NAME, read by the names in the first.
class DbSection {
public:
    DbSection(const TextLines& text, std::string_view name, FabricBuilder& fabric) {
        const auto marker = [&](std::string_view prefix) {
            return [wanted = std::string(prefix).append(name)](std::string_view line) {
                return line.starts_with(wanted) && before(line, ",") == wanted;
            };
        };
        const auto start = std::ranges::find_if(text, marker("START_"));
        if (start == text.end()) return;
        found = true;
        const auto end = std::find_if(start, text.end(), marker("END_"));
        if (end == text.end()) fabric.complain_of_blind_spot(fmt::format("the db_csv is cut short in {}", name));
        rows_ = {start + 1, end};
        if (!next()) return;
        for (std::size_t column = 0; column < row_.cells.size(); ++column)
            columns_.try_emplace(lower_case(row_.cells[column]), column);
    }

    bool next() {
        if (rows_.empty()) return false;
        row_ = CsvReader(rows_.front(), ',');
        rows_ = rows_.subspan(1);
        return row_.next();
    }
    std::string_view text(std::string_view column) const {
        const auto at = columns_.find(column);
        return at == columns_.end() ? "" : row_.cell(at->second);
    }
    // What a device does not support is N/A, -1 or close to 2^64.
    std::optional<std::uint64_t> number(std::string_view column) const {
        const auto value = parse_unsigned(text(column), text(column).starts_with("0x") ? 16 : 10);
        return value && *value >> 63 == 0 ? value : std::nullopt;
    }
    FabricEnd port(std::string_view guid_column, std::string_view port_column) const {
        return printed_end(text(guid_column), "", port_number(text(port_column)).value_or(0));
    }

    bool found = false;

private:
    std::span<const std::string_view> rows_;
    ByName<std::size_t> columns_;
    CsvReader row_{"", ','};
};

// ibdm's IBLinkSpeed, a bit for each generation. A faster one's bit comes with a slower one's.
Reading<double> db_lane_gbps(std::uint64_t bits) {
    constexpr std::array<std::pair<int, double>, 9> rates{
        {{24, 200}, {11, 100}, {10, 50}, {9, 25}, {8, 14}, {16, 10}, {2, 10}, {1, 5}, {0, 2.5}}};
    if (bits >> 25 != 0) return Missing::unsupported;
    for (const auto& [bit, gbps] : rates) {
        if ((bits >> bit & 1) != 0) return gbps;
    }
    return Missing::unsupported;
}

// The codes of the PortInfo attribute.
Link db_link(const DbSection& ports) {
    constexpr std::array<std::pair<std::uint64_t, int>, 5> widths{{{1, 1}, {2, 4}, {4, 8}, {8, 12}, {16, 2}}};
    constexpr std::uint64_t down = 1, active = 4, physically_disabled = 3;
    const auto state = ports.number("portstate").value_or(0);
    if (state == 0) return {};
    if (state == down)
        return link_at(ports.number("portphystate") == physically_disabled ? LinkState::disabled : LinkState::down);
    Reading<int> lanes;
    for (const auto& [code, count] : widths) {
        if (ports.number("linkwidthactv") == code) lanes = count;
    }
    return link_at(state >= active ? LinkState::up : LinkState::inactive, lanes,
                   db_lane_gbps(ports.number("linkspeedactv").value_or(0)));
}

// Gives nothing where no counter is readable. Some firmware leaves a wide counter at 0 while the narrow one counts.
std::optional<Counters> db_counters(const DbSection& row) {
    std::optional<Counters> counters;
    for (const FabricCounter& known : fabric_counters) {
        const auto narrow = row.number(known.printed);
        const auto wide = row.number(std::string(known.printed) + "ext");
        if (!narrow && !wide) continue;
        if (!counters) counters.emplace();
        if (wide.value_or(0) > narrow.value_or(0)) {
            counters->set(known.name, *wide);
        } else if (narrow.value_or(0) > 0) {
            counters->set(known.name, *narrow, known.bits);
        }
    }
    return counters;
}

// The file goes by node GUID, the other tools by port GUID.
class DbPorts {
public:
    DbPorts(DbSection nodes, DbSection ports, FabricBuilder& fabric) {
        while (nodes.next() && !fabric.is_full(nodes_.size())) {
            FabricEnd node =
                printed_end(nodes.text("nodeguid"), nodes.text("nodedesc"), 0, nodes.text("nodetype") == "2");
            nodes_[node.guid] = node;
        }
        fabric.nodes = std::max(fabric.nodes, static_cast<int>(nodes_.size()));
        while (ports.next() && !fabric.is_full(ports_.size())) {
            const FabricEnd id = ports.port("nodeguid", "portnum");
            FabricEnd end = named(id);
            const auto own_guid = parse_unsigned(ports.text("portguid"), 16).value_or(0);
            if (!end.is_switch && own_guid != 0) end.guid = guid_text(own_guid);
            ports_[port_key(id)] = end;
            fabric.add_port(std::move(end), db_link(ports));
        }
    }

    FabricEnd named(const FabricEnd& id) const {
        if (const auto port = ports_.find(port_key(id)); port != ports_.end()) return port->second;
        const auto node = nodes_.find(id.guid);
        FabricEnd end = node == nodes_.end() ? id : node->second;
        end.port = id.port;
        return end;
    }

private:
    std::unordered_map<std::string, FabricEnd> nodes_, ports_;
};

void take_db_counters(DbSection rows, const DbPorts& ports, FabricBuilder& fabric) {
    int unreadable = 0;
    while (rows.next()) {
        FabricEnd end = ports.named(rows.port("nodeguid", "portnumber"));
        end.counters = db_counters(rows);
        if (!end.counters || end.guid.empty()) {
            ++unreadable;
            continue;
        }
        fabric.has_counters = true;
        if (end.counters->totals.empty()) end.counters.reset();
        fabric.add_port(std::move(end));
    }
    if (unreadable > 0) fabric.complain_of_blind_spot(fmt::format("{} unreadable rows of PM_INFO", unreadable));
}

}  // namespace

void take_ibdiagnet(const TextLines& text, FabricBuilder& fabric) {
    DbSection nodes(text, "NODES", fabric);
    DbSection links(text, "LINKS", fabric);
    DbSection counters(text, "PM_INFO", fabric);
    if (!nodes.found && !links.found && !counters.found) return;
    fabric.recognised = true;
    const DbPorts ports(std::move(nodes), DbSection(text, "PORTS", fabric), fabric);
    while (links.next()) {
        FabricEnd near = ports.named(links.port("nodeguid1", "portnum1"));
        FabricEnd far = ports.named(links.port("nodeguid2", "portnum2"));
        if (near.guid.empty() || far.guid.empty() || near.port == 0 || far.port == 0) {
            fabric.complain_of_blind_spot("unreadable rows of LINKS");
            continue;
        }
        fabric.has_links = true;
        fabric.add_cable(std::move(near), std::move(far), {});
    }
    // ibdiagnet writes an index last. A file that lacks both it and the counters was cut, not run without them.
    if (!counters.found && !DbSection(text, "INDEX_TABLE", fabric).found)
        fabric.complain_of_blind_spot("the db_csv ends before its counters, PM_INFO");
    take_db_counters(std::move(counters), ports, fabric);
}

}  // namespace linkhealth
