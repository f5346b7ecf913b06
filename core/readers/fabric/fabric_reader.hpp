#pragma once

#include <limits>

#include "readers/reader.hpp"

namespace linkhealth {

// The allow-list. ibqueryerrors also clears counters, so no option ever comes from anywhere else.
std::vector<std::vector<std::string>> fabric_commands();

struct FabricScanRequest {
    std::string cabling_plan;  // a path, or empty
    double uptime_s = 0;
    double deadline_s = std::numeric_limits<double>::infinity();  // on the steady clock
};

// Scans the fabric now. `memory` starts empty, and carries what later scans of the same boot need for growth.
Group<Fabric> scan_fabric(const FabricScanRequest& request, std::string& memory);

std::unique_ptr<Reader> make_fabric_reader();
bool fabric_reader_wanted(const ReaderSettings& settings, const std::vector<Card>& cards);

}  // namespace linkhealth
