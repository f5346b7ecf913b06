#pragma once

#include <span>
#include <string_view>

#include "config/toml_tree.hpp"

namespace linkhealth {

// A TomlNode whose children follow it.
struct FlatTomlNode {
    std::string_view key;
    TomlNode::Type type;
    std::string_view string;
    double number;
    bool boolean;
    std::size_t children;
};

// schema/policy.toml, parsed when the program is built: parsing it would be half the cost of a check.
std::span<const FlatTomlNode> default_policy_nodes();

}  // namespace linkhealth
