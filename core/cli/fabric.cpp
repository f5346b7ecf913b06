#include "cli/fabric.hpp"

#include <cerrno>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "cli/table.hpp"
#include "host/clock.hpp"
#include "host/files.hpp"
#include "host/lock.hpp"
#include "model/fabric_terms.hpp"
#include "readers/fabric/fabric_reader.hpp"
#include "report/fabric_metrics.hpp"
#include "report/input.hpp"
#include "report/wording.hpp"
#include "sampler/orders.hpp"

namespace linkhealth {
namespace {

struct FabricRequest {
    std::string plan;
    bool json = false, totals = false;
    double timeout_s = 120;
};

// The command remembers its own scans, apart from the sampler's: the boot's id, a newline, and the memory.
Snapshot scan_fabric_now(const Places& places, const FabricRequest& request, const std::string& plan) {
    constexpr std::size_t max_memory_bytes = std::size_t{256} << 20;
    const double deadline_s = steady_s() + request.timeout_s;
    const std::string path = places.state_directory() + "/fabric-scans";
    const auto lock = places.prepare().and_then([&] { return lock_file(path + ".lock", deadline_s); });
    Snapshot snapshot{.host = host_name(places.root), .taken = host_moment(places.root)};
    Group<Fabric>& fabric = snapshot.readings.fabric;
    if (!lock && lock.error().code == EWOULDBLOCK) {
        fabric = Gap{Missing::timed_out, "another linkhealth fabric is still scanning", "try again when it has ended"};
        return snapshot;
    }
    const std::string boot = snapshot.taken->boot_id + "\n";
    const std::string stored = lock && !request.totals ? read_file(path, max_memory_bytes).value_or("") : "";
    std::string memory = stored.starts_with(boot) ? stored.substr(boot.size()) : "";
    fabric = scan_fabric({plan, snapshot.taken->uptime_s, deadline_s}, memory);
    stamp(snapshot.readings, whole_fabric, snapshot.taken->uptime_s);
    if (lock) snapshot.silences = read_orders(places).value_or(Orders{}).silences;
    if (!fabric || request.totals) return snapshot;
    if (stored.starts_with(boot))
        fabric->complaints.emplace_back("counters are judged by their growth since earlier scans; see also --totals");
    const auto kept = lock ? replace_file(path, boot + memory, 0600) : fail(lock.error());
    if (!kept) fabric->complaints.push_back("this scan is not remembered: " + kept.error().message);
    return snapshot;
}

Result<Report> fabric_report(const Sources& sources, const FabricRequest& request) {
    if (sources.series) return fail("--series is for one port's readings");
    auto config = sources.load_config();
    if (!config) return fail(config.error());
    const auto places = sources.places();
    if (!places) return fail(places.error());
    if (!request.plan.empty()) config->readers.cabling_plan = request.plan;
    Report report{.snapshot = sources.inputs.empty() ? scan_fabric_now(*places, request, config->readers.cabling_plan)
                                                     : read_inputs(sources.inputs, false, *config)};
    Group<Fabric>& fabric = report.snapshot.readings.fabric;
    if (fabric.empty() && report.snapshot.troubles.empty()) {
        fabric = Gap{Missing::unsupported, "the input says nothing of a fabric",
                     "give the output of ibqueryerrors, iblinkinfo, ibnetdiscover or ibdiagnet"};
    }
    if (!request.plan.empty() && !sources.inputs.empty() && report.snapshot.taken)
        return fail("--plan needs the tools' output: a snapshot lists only the cables with faults");
    report.verdict = evaluate(report.snapshot, config->policy, {.only = {Family::fabric}});
    return report;
}

std::string fabric_headline(const Report& report) {
    std::string text = "fabric: " + tinted(name_of(report.verdict.state), report.verdict.state);
    const auto& fabric = report.snapshot.readings.fabric;
    if (!fabric) return text + "\n";
    return text + fmt::format(", {} bad; the scan saw {} {} and {} nodes\n", bad_cable_count(report.verdict),
                              cable_count(*fabric).value_or(fabric->ports_checked),
                              fabric->has_links ? "cables" : "ports", fabric->nodes);
}

bool is_about_cable(const Finding& finding) {
    return finding.family == Family::fabric && finding.subject != whole_fabric;
}

// A row for each cable, in the order of its worst finding.
Table fabric_table(const std::vector<Finding>& findings) {
    Table table{{"STATE", "END", "OTHER END", "FOUND"}};
    ByName<std::size_t> rows;
    for (const Finding& finding : findings) {
        if (!is_about_cable(finding)) continue;
        const auto [row, is_new] = rows.try_emplace(finding.subject, table.size());
        if (is_new) {
            table.push_back({finding.state, before(finding.subject, between_cable_ends),
                             after(finding.subject, between_cable_ends), finding.summary});
        } else {
            table[row->second].back().text += "; " + printable(finding.summary);
        }
    }
    return table;
}

std::string fabric_text(const Report& report) {
    const Verdict& verdict = report.verdict;
    std::string text = fabric_headline(report);
    std::string rest;
    ByName<std::string> actions;
    for (const Finding& finding : verdict.findings) {
        if (!is_about_cable(finding)) {
            text += "\n" + finding_paragraph(finding);
        } else if (actions.try_emplace(finding.code, finding.action).second) {
            rest += fmt::format("{}: {}\n", finding.code, printable(finding.action));
        }
    }
    for (const Finding& finding : verdict.silenced) rest += fmt::format("silenced: {}\n", finding_line(finding));
    for (const auto& note : verdict.notes) rest += fmt::format("note: {}\n", printable(note));
    for (const std::string& block : {render_table(fabric_table(verdict.findings)), rest}) {
        if (!block.empty()) text += "\n" + block;
    }
    return text;
}

}  // namespace

int run_fabric(Invocation& invocation) {
    FabricRequest request;
    const Options options{
        text_option("plan", "FILE", "the cabling plan, in CSV (default readers.cabling_plan)", request.plan),
        flag_option("json", 0, "print the report as linkhealth show --json does", request.json),
        flag_option("totals", 0, "judge the counts since the last clear, and ignore earlier scans", request.totals),
        duration_option("timeout", 't', "for the scan (default 120 s)", request.timeout_s)};
    if (const auto over = invocation.parse(options)) return *over;
    auto made = fabric_report(invocation.sources, request);
    if (!made && !request.json) return complain(made.error());
    const Report report = made ? std::move(*made) : failed_report(made.error());
    fmt::print("{}", request.json ? indented_json(report_json(report)) : fabric_text(report));
    return exit_code(report.verdict.state);
}

}  // namespace linkhealth
