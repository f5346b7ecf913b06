#include "base/json_writer.hpp"

#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace linkhealth {

struct JsonWriter::Output {
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

JsonWriter::JsonWriter() : output_(std::make_unique<Output>()) {}
JsonWriter::~JsonWriter() = default;

void JsonWriter::begin_object() { output_->writer.StartObject(); }
void JsonWriter::end_object() { output_->writer.EndObject(); }
void JsonWriter::begin_array() { output_->writer.StartArray(); }
void JsonWriter::end_array() { output_->writer.EndArray(); }
void JsonWriter::key(std::string_view name) { string(name); }
void JsonWriter::count(std::uint64_t value) { output_->writer.Uint64(value); }
void JsonWriter::boolean(bool value) { output_->writer.Bool(value); }
std::string JsonWriter::text() const { return {output_->buffer.GetString(), output_->buffer.GetSize()}; }

void JsonWriter::field(std::string_view name) {
    output_->writer.RawValue("", 0, rapidjson::kStringType);  // for the comma or colon before it
    char* quoted = output_->buffer.Push(name.size() + 2);
    quoted[0] = quoted[name.size() + 1] = '"';
    name.copy(quoted + 1, name.size());
}

void JsonWriter::string(std::string_view text) {
    // Nearly all strings are counters' names.
    const auto is_plain = [](char byte) { return byte > '"' && byte <= '~' && byte != '\\'; };
    if (std::ranges::all_of(text, is_plain)) return field(text);
    const std::string safe = printable(text);
    output_->writer.String(safe.data(), static_cast<rapidjson::SizeType>(safe.size()));
}

void JsonWriter::number(double value) {
    if (!std::isfinite(value)) {
        output_->writer.Null();
    } else if (value == std::trunc(value) && std::abs(value) < 1e15) {
        output_->writer.Int64(static_cast<std::int64_t>(value));
    } else {
        output_->writer.Double(value);
    }
}

std::string indented_json(const std::string& json) {
    rapidjson::StringBuffer buffer;
    rapidjson::PrettyWriter writer(buffer);
    writer.SetIndent(' ', 2);
    rapidjson::StringStream input(json.c_str());
    rapidjson::Reader().Parse<rapidjson::kParseFullPrecisionFlag>(input, writer);
    return std::string(buffer.GetString(), buffer.GetSize()) + '\n';
}

}  // namespace linkhealth
