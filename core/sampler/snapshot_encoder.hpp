#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace linkhealth {

// Gives what encode_snapshot() does, for one sweep after another. Most of a GPU host's snapshot is bit errors that are
// carried over unchanged, so it keeps their text.
class SnapshotEncoder {
public:
    std::string encode(const Snapshot& snapshot);

private:
    struct ErrorsText {
        std::string address;
        int number = 0;
        double uptime_s = -1, seen_s = 0;
        std::string json;
    };
    static const std::string& text_of_errors(const Port& port, ErrorsText& kept);

    std::vector<ErrorsText> errors_;  // by the port's position
};

}  // namespace linkhealth
