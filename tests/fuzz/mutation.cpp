#include "fuzz/mutation.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace linkhealth::fuzz {
namespace {

// clang-format off
constexpr auto extreme_numbers = std::to_array<std::string_view>({
    "0", "1", "-1", "2", "17", "64", "255", "65535", "0.5", "1999999999", "-1999999999", "2147483647", "4294967295",
    "9223372036854775807", "18446744073709551615", "1e18", "1e30", "1e308", "-1e308", "1e-300", "5e-324", "nan", "inf"});
// clang-format on

std::optional<std::string> with_extreme_number(std::string_view text, std::size_t from, std::string_view number) {
    constexpr std::string_view of_numbers = "0123456789.-";
    const auto digit = text.find_first_of("0123456789", from);
    if (digit == std::string_view::npos) return std::nullopt;
    const auto start = text.find_last_not_of(of_numbers, digit) + 1;
    const auto end = std::min(text.find_first_not_of("0123456789.-eE", digit), text.size());
    return std::string(text).replace(start, end - start, number);
}

// A piece ends at the next separator outside its own brackets.
std::optional<std::string> with_piece_repeated(std::string_view text, std::size_t from, char separator, int times) {
    const auto start = text.find(separator, from);
    if (start == std::string_view::npos) return std::nullopt;
    auto end = start + 1;
    for (int depth = 0; end < text.size() && (depth > 0 || text[end] != separator); ++end) {
        if (separator == ',' && (text[end] == '{' || text[end] == '[')) ++depth;
        if (separator == ',' && (text[end] == '}' || text[end] == ']') && --depth < 0) break;
    }
    std::string changed(text.substr(0, start));
    while (times-- > 0) changed += text.substr(start, end - start);
    return changed.append(text.substr(end));
}

}  // namespace

std::optional<std::string> mutate_text(std::string_view text, unsigned seed) {
    if (text.empty() || text.find('\0') != std::string_view::npos) return std::nullopt;
    std::minstd_rand random(seed);
    const std::size_t from = random() % text.size();
    const char separator = random() % 2 == 0 && text.find('\n', from) < text.size() - 1 ? '\n' : ',';
    switch (random() % 8) {
        case 0:
        case 1:
        case 2: return with_extreme_number(text, from, extreme_numbers[random() % extreme_numbers.size()]);
        case 3: return with_piece_repeated(text, from, separator, 0);
        case 4: return with_piece_repeated(text, from, separator, random() % 8 == 0 ? 70 : 2);
        default: return std::nullopt;
    }
}

}  // namespace linkhealth::fuzz
