#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace linkhealth::fuzz {

// A change after which the text is likely to parse still: an extreme number, or a line, cell or member dropped or
// repeated. Changes of single bytes mostly end in the parser. Nothing where libFuzzer should make one of those.
std::optional<std::string> mutate_text(std::string_view text, unsigned seed);

}  // namespace linkhealth::fuzz
