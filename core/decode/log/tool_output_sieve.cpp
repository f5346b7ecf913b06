#include "decode/log/tool_output_sieve.hpp"

#include "base/text.hpp"
#include "decode/log/log_line.hpp"

namespace linkhealth {
namespace {

bool lists_gpu(std::string_view text) { return contains(text, "(UUID:"); }

}  // namespace

ToolOutputSieve::ToolOutputSieve(std::string_view kept) : has_listed_gpus_(lists_gpu(kept)) {}

bool ToolOutputSieve::is_stamped(std::string_view line) {
    // Most lines of dmesg open as the one before, and need no parsing.
    constexpr std::size_t opening_bytes = 4;
    if (last_opening_.size() == opening_bytes && line.starts_with(last_opening_)) return true;
    if (parse_log_line(line).stamp.empty()) return false;
    if (line.starts_with('[')) last_opening_ = line.substr(0, opening_bytes);
    return true;
}

void ToolOutputSieve::sift(std::string_view bytes, std::string& kept) {
    has_listed_gpus_ = has_listed_gpus_ || lists_gpu(bytes);
    const char line_end = contains(bytes, "\n") ? '\n' : '\r';
    while (!bytes.empty()) {
        const auto line = bytes.substr(0, std::min(bytes.find(line_end), bytes.size() - 1) + 1);
        const bool may_list_gpu =
            has_listed_gpus_ && (line.back() != line_end || contains(line, "GPU") || contains(line, "Link "));
        if (!in_mid_line_) keeping_ = may_list_gpu || !is_stamped(line);
        if (keeping_) kept += line;
        in_mid_line_ = line.back() != line_end;
        bytes.remove_prefix(line.size());
    }
}

}  // namespace linkhealth
