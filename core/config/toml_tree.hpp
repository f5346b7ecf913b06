#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace linkhealth {

// A parsed TOML value that remembers its line. It keeps toml++'s slow header in one file.
struct TomlNode {
    enum class Type { table, array, string, number, boolean, other };

    std::string key;
    int line = 0;
    Type type = Type::other;
    std::string string;
    double number = 0;
    bool boolean = false;
    std::vector<TomlNode> children;
};

// An error reads "LINE: what is wrong".
Result<TomlNode> parse_toml(std::string_view text);

}  // namespace linkhealth
