// Prints a TOML file as the definition of default_policy_nodes(). usage: flatten_policy < FILE

#include <iostream>
#include <iterator>
#include <span>

#include "config/toml_tree.hpp"

namespace {

void print_node(const linkhealth::TomlNode& node) {
    fmt::print("{{\"{}\", TomlNode::Type({}), R\"toml({})toml\", {}, {}, {}}},\n", node.key,
               static_cast<int>(node.type), node.string, node.number, node.boolean, node.children.size());
    for (const auto& child : node.children) print_node(child);
}

}  // namespace

int main() try {
    const auto document = linkhealth::parse_toml(std::string(std::istreambuf_iterator<char>(std::cin), {}));
    if (!document) throw std::runtime_error("the default policy, line " + document.error().message);
    fmt::print(
        "#include \"config/default_policy.hpp\"\n"
        "std::span<const linkhealth::FlatTomlNode> linkhealth::default_policy_nodes() {{\n"
        "static constexpr FlatTomlNode nodes[] = {{\n");
    print_node(*document);
    fmt::print("}};\nreturn nodes;\n}}\n");
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
