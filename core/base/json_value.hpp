#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/result.hpp"

namespace linkhealth {

// A view of a parsed JSON value. It keeps simdjson's slow header in one file.
class JsonValue {
public:
    bool is_object() const;
    bool is_array() const;
    // Of an array or an object; else 0.
    std::size_t size() const;
    std::optional<double> number() const;
    std::optional<std::uint64_t> count() const;
    std::optional<bool> boolean() const;
    std::optional<std::string_view> string() const;
    std::optional<JsonValue> member(std::string_view key) const;
    // Neither visits anything in a value of another type.
    void for_each_member(const std::function<void(std::string_view, JsonValue)>& visit) const;
    void for_each_item(const std::function<void(JsonValue)>& visit) const;

    std::array<std::uint64_t, 2> handle;
};

inline constexpr std::size_t max_json_depth = 32;

// The value lives until this thread parses again.
Result<JsonValue> parse_json(std::string_view text);

}  // namespace linkhealth
