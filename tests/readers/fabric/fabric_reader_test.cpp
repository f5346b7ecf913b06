#include "readers/fabric/fabric_reader.hpp"

#include "decode/fabric/condense.hpp"
#include "decode/fabric/scan.hpp"
#include "model/counter_names.hpp"
#include "readers/fabric/fabric_memory.hpp"
#include "support/catch.hpp"

namespace linkhealth {
namespace {

// A simulated scan of one cable. The adapter's port has this many receive errors, or did not answer.
Fabric scan_of_one_cable(std::optional<int> errors) {
    const std::string cable = R"(0x10 "node" 1 1[ ] ==( 4X 106.25 Gbps Active/ LinkUp)==> 0x20 2 5[ ] "leaf" ( ))";
    const std::string counters =
        errors ? fmt::format("GUID 0x10 port 1: [PortRcvErrors == {}]", *errors) : "## 1 PMA query failures";
    return *decode_fabric_scan(
        fmt::format("{}\n{}\n## Summary: 2 nodes checked\n## 8 ports checked\n", cable, counters));
}

std::uint64_t growth_after(std::initializer_list<std::optional<int>> readings) {
    std::string memory;
    Fabric scan;
    double now_s = 0;
    for (const auto errors : readings) {
        scan = scan_of_one_cable(errors);
        compare_with_earlier_scans(scan, memory, now_s += 300);
    }
    for (const FabricEnd& end : scan.cables.at(0).ends) {
        if (end.counters && end.counters->window(hour_s) != nullptr)
            return end.counters->window(hour_s)->of(counter::receive_errors).count;
    }
    return 0;
}

}  // namespace

TEST_CASE("the fabric is scanned by these command lines alone, and neither clears a counter") {
    const std::vector<std::vector<std::string>> allowed{
        {"iblinkinfo", "--line"}, {"ibqueryerrors", "--skip-sl", "--threshold-file", "/dev/null"}};
    CHECK(fabric_commands() == allowed);
}

TEST_CASE("a fabric port's growth adds up over scans, and a decrease is a clear") {
    CHECK(growth_after({500}) == 0);
    CHECK(growth_after({500, 520, 550}) == 50);
    CHECK(growth_after({500, 20, 25}) == 5);
}

TEST_CASE("a replaced node that is still missed does not make its name ambiguous in the plan") {
    std::string memory;
    Fabric before = scan_of_one_cable(0);
    compare_with_earlier_scans(before, memory, 0);
    Fabric after =
        *decode_fabric_scan(R"(0x30 "node" 3 1[ ] ==( 4X 106.25 Gbps Active/ LinkUp)==> 0x20 2 6[ ] "leaf" ( ))");
    compare_with_earlier_scans(after, memory, 300);
    const Fabric kept = condense_scan(after, decode_cabling_plan("node,port,node,port\nnode,1,leaf,6\n"));
    CHECK(kept.complaints.empty());
    CHECK(kept.plan.empty());
    REQUIRE(kept.cables.size() == 1);
    CHECK(gone_for_s(kept.cables[0]) == 0.0);
}

TEST_CASE("a fabric port that did not answer is not taken for cleared") {
    CHECK(growth_after({500, std::nullopt, 507}) == 7);
    CHECK(growth_after({std::nullopt, 500}) == 0);
}

}  // namespace linkhealth
