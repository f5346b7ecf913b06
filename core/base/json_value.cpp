#include "base/json_value.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>

namespace linkhealth {
namespace {

using Element = simdjson::dom::element;

Element element_of(const JsonValue& value) { return std::bit_cast<Element>(value); }

template <class T>
std::optional<T> element_as(const JsonValue& value) {
    T typed{};
    if (element_of(value).get(typed) != simdjson::SUCCESS) return std::nullopt;
    return typed;
}

}  // namespace

bool JsonValue::is_object() const { return element_of(*this).is_object(); }
bool JsonValue::is_array() const { return element_of(*this).is_array(); }
std::optional<double> JsonValue::number() const { return element_as<double>(*this); }
std::optional<std::uint64_t> JsonValue::count() const { return element_as<std::uint64_t>(*this); }
std::optional<bool> JsonValue::boolean() const { return element_as<bool>(*this); }
std::optional<std::string_view> JsonValue::string() const { return element_as<std::string_view>(*this); }

std::size_t JsonValue::size() const {
    if (const auto array = element_as<simdjson::dom::array>(*this)) return array->size();
    const auto object = element_as<simdjson::dom::object>(*this);
    return object ? object->size() : 0;
}

std::optional<JsonValue> JsonValue::member(std::string_view key) const {
    Element found;
    if (element_of(*this)[key].get(found) != simdjson::SUCCESS) return std::nullopt;
    return std::bit_cast<JsonValue>(found);
}

void JsonValue::for_each_member(const std::function<void(std::string_view, JsonValue)>& visit) const {
    if (const auto object = element_as<simdjson::dom::object>(*this)) {
        for (const auto [key, value] : *object) visit(key, std::bit_cast<JsonValue>(value));
    }
}

void JsonValue::for_each_item(const std::function<void(JsonValue)>& visit) const {
    if (const auto array = element_as<simdjson::dom::array>(*this)) {
        for (const Element item : *array) visit(std::bit_cast<JsonValue>(item));
    }
}

Result<JsonValue> parse_json(std::string_view text) {
    // What a value becomes in memory can be a hundred times its text.
    constexpr std::ptrdiff_t max_objects = 500'000, max_values = 4'000'000;
    if (std::ssize(text) > max_objects && std::ranges::count(text, '{') > max_objects)
        return fail("JSON with more objects than the limit of {}", max_objects);
    if (std::ssize(text) > max_values && std::ranges::count(text, ',') > max_values)
        return fail("JSON with more values than the limit of {}", max_values);
    // Kept between calls for its buffers: the history parses thousands of small rows.
    thread_local simdjson::dom::parser parser;
    Element root;
    auto error =
        parser.max_depth() == max_json_depth ? simdjson::SUCCESS : parser.allocate(text.size(), max_json_depth);
    if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(root);
    if (error == simdjson::DEPTH_ERROR) return fail("JSON nested deeper than {} levels", max_json_depth);
    if (error != simdjson::SUCCESS) return fail("cut or broken JSON ({})", simdjson::error_message(error));
    return std::bit_cast<JsonValue>(root);
}

}  // namespace linkhealth
