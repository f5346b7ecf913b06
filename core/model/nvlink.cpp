#include "model/nvlink.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace linkhealth {

GpuBoard gpu_board(std::string_view product_name) {
    const std::string name = replace_each(lower_case(product_name), "-_", ' ');
    const auto parts = words(name);
    const auto is_one_of = [&](std::initializer_list<std::string_view> models) {
        return std::ranges::find_first_of(parts, models) != parts.end();
    };
    if (is_one_of({"pcie"})) return {.links_per_bridge = is_one_of({"a100", "h100"}) ? 4 : 0};
    if (is_one_of({"nvl"})) return {};
    if (is_one_of({"h100", "h200", "b100", "b200", "b300", "gb200", "gb300"})) return {.wired = true, .links = 18};
    if (is_one_of({"a100"}) && contains(name, "sxm")) return {.wired = true, .links = 12};
    // Export models have links switched off, and some V100 baseboards leave links unconnected.
    return {.wired = contains(name, "sxm") || is_one_of({"h800", "h20"})};
}

}  // namespace linkhealth
