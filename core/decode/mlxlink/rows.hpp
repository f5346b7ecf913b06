#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/reading.hpp"
#include "model/counters.hpp"

namespace linkhealth::mlxlink {

// A key without letter case or white space, both of which drift between versions and copies.
std::string normal_key(std::string_view key);

// The "key : value" rows of one call. JSON is flattened to the same form, with lists joined by commas.
struct Rows {
    ByName<std::string> values;  // by normal key
    std::string device;          // from the command line above, if that was saved too
    std::string last_title;      // the normal key of the last section's title; text only
    std::string last_key;

    // The first of these normal keys that is present.
    std::optional<std::string_view> find(std::initializer_list<std::string_view> keys) const;
    bool has(std::string_view key) const { return values.contains(key); }
    // Printable, and empty for an absent row or N/A.
    std::string text(std::initializer_list<std::string_view> keys) const;
};

bool is_not_available(std::string_view value);

// Parses a present value; an absent one is unsupported, N/A is not applicable.
template <class Parse>
auto parse_cell(std::optional<std::string_view> value, Parse parse) -> decltype(parse("")) {
    if (!value) return Missing::unsupported;
    if (is_not_available(*value)) return Missing::not_applicable;
    return parse(*value);
}

// The same for each lane of a comma list. Nothing for an absent row or a lone N/A.
std::vector<Reading<double>> lane_numbers(std::optional<std::string_view> value);

struct Transcript {
    std::vector<Rows> calls;
    std::vector<std::string> errors;  // the tool's own
    std::string cut;                  // how the text shows that it is incomplete, if it does
    std::string excess;               // the limit at which the reading stopped, if it did
};

// Splits what a terminal showed, JSON and text in any mix, into calls.
Transcript read_transcript(std::string_view text);

// Whether these rows can only be mlxlink's: ibstat and ethtool share its commoner keys.
bool is_mlxlink_call(const Rows& rows);

}  // namespace linkhealth::mlxlink
