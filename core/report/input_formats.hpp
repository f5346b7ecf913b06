#pragma once

#include <optional>

#include "model/snapshot.hpp"

namespace linkhealth {

struct SavedFile {
    const std::string& label;
    std::string_view bytes;
    std::string_view text;  // as a terminal showed it
};

// Each gives nothing for a file of another kind.
using InputFormat = std::optional<Snapshot> (*)(const SavedFile&);

std::optional<Snapshot> saved_eeprom(const SavedFile& file);
std::optional<Snapshot> saved_snapshot(const SavedFile& file);
std::optional<Snapshot> saved_mlxcables(const SavedFile& file);
std::optional<Snapshot> saved_mlxlink(const SavedFile& file);

// The JSON object in saved text, which may have a prompt above and below it.
Result<JsonValue> parse_json_within(std::string_view text);

// A snapshot that says only why a file is of no use.
Snapshot unusable_input(const std::string& label, std::string detail, std::string remedy);

}  // namespace linkhealth
