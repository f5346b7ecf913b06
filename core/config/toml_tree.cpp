#include "config/toml_tree.hpp"

#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 16
#include <toml++/toml.h>

namespace linkhealth {
namespace {

TomlNode tree_of(const toml::node& node, std::string_view key, const toml::source_region& where) {
    TomlNode tree{.key = std::string(key), .line = static_cast<int>(where.begin.line)};
    if (const auto* table = node.as_table()) {
        tree.type = TomlNode::Type::table;
        tree.children.reserve(table->size());
        for (const auto& [name, child] : *table) tree.children.push_back(tree_of(child, name.str(), name.source()));
    } else if (const auto* array = node.as_array()) {
        tree.type = TomlNode::Type::array;
        tree.children.reserve(array->size());
        for (const auto& child : *array) tree.children.push_back(tree_of(child, key, child.source()));
    } else if (node.is_string()) {
        tree.type = TomlNode::Type::string;
        tree.string = node.as_string()->get();
    } else if (node.is_number()) {
        tree.type = TomlNode::Type::number;
        tree.number = node.value<double>().value_or(NAN);
    } else if (node.is_boolean()) {
        tree.type = TomlNode::Type::boolean;
        tree.boolean = node.as_boolean()->get();
    }
    return tree;
}

}  // namespace

Result<TomlNode> parse_toml(std::string_view text) {
    try {
        const toml::table document = toml::parse(text);
        return tree_of(document, "", document.source());
    } catch (const toml::parse_error& error) {
        return fail("{}: {}", error.source().begin.line, error.description());
    }
}

}  // namespace linkhealth
