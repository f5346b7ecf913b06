#include "readers/fabric/fabric_reader.hpp"

#include "base/text.hpp"
#include "decode/fabric/condense.hpp"
#include "decode/fabric/scan.hpp"
#include "host/foreign_file.hpp"
#include "host/program.hpp"
#include "readers/fabric/fabric_memory.hpp"

namespace linkhealth {
namespace {

tl::expected<Fabric, Gap> run_fabric_tools(double deadline_s) {
    constexpr std::size_t max_output_bytes = std::size_t{128} << 20;
    std::string printed;
    for (std::vector<std::string> command : fabric_commands()) {
        const auto path = find_system_program(command[0]);
        if (!path)
            return tl::unexpected(
                Gap{Missing::unsupported, command[0] + " is not installed", "install infiniband-diags"});
        command[0] = *path;
        const auto output = run_program(command, {deadline_s, max_output_bytes});
        if (!output) return tl::unexpected(gap_from(output.error()));
        printed.append(output->out).append("\n").append(output->err).append("\n");
    }
    Fabric scan = decode_fabric_scan(as_displayed(printed)).value_or(Fabric{});
    // Without its cables, every one that was seen before would count as gone.
    if (!scan.has_links) scan.has_counters = false;
    if (auto failure = scan_failure(scan)) return tl::unexpected(std::move(*failure));
    if (!scan.has_counters && !has_blind_spot(scan))
        scan.complaints.push_back(fmt::format("{}the counters, since ibqueryerrors printed none", blind_spot));
    return scan;
}

class FabricReader : public Reader {
public:
    std::optional<Gap> read(Readings& found, const ReadContext& context) override {
        found.fabric =
            scan_fabric({context.settings.cabling_plan, context.uptime_s}, context.notes[fabric_memory_note]);
        return found.fabric.gap;
    }
};

}  // namespace

std::vector<std::vector<std::string>> fabric_commands() {
    // Without --skip-sl a dead subnet manager ends the scan; a site's thresholds would make counts jump from zero.
    return {{"iblinkinfo", "--line"}, {"ibqueryerrors", "--skip-sl", "--threshold-file", "/dev/null"}};
}

Group<Fabric> scan_fabric(const FabricScanRequest& request, std::string& memory) {
    auto scan = run_fabric_tools(request.deadline_s);
    if (!scan) return {.gap = scan.error()};
    compare_with_earlier_scans(*scan, memory, request.uptime_s);
    const auto plan = request.cabling_plan.empty()
                          ? CablingPlan{}
                          : read_foreign_file(request.cabling_plan, max_plan_bytes).and_then(decode_cabling_plan);
    return {.value = condense_scan(std::move(*scan), plan)};
}

std::unique_ptr<Reader> make_fabric_reader() { return std::make_unique<FabricReader>(); }

bool fabric_reader_wanted(const ReaderSettings& settings, const std::vector<Card>& /*cards*/) {
    return settings.fabric;
}

}  // namespace linkhealth
