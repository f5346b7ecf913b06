#pragma once

#include <rapidcheck.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// Values for use inside rc::check, which seeds them from RC_PARAMS and shrinks them when a property fails.
namespace linkhealth {

// Both ends included.
inline int pick_between(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline std::uint64_t pick_bits() { return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()); }

// Bytes, mostly those that mean something to one of the formats. No piece is longer than nine.
inline std::string pick_awkward_bytes(int most_pieces) {
    static constexpr auto pieces = std::to_array<std::string_view>(
        {"\\", "\"", "'",  ",",  ";",  "=",    "|",    " ",        "::",           "/",         "+",    "-",
         "@",  "{}", "\n", "\r", "\t", "\x1b", "\xff", "\xc2\x9b", "\xe2\x80\xa8", "</script>", "<!--", "\xc3\xa9"});
    constexpr int kinds = pieces.size();
    std::string bytes;
    for (int left = pick_between(0, most_pieces); left > 0; --left) {
        const int piece = pick_between(0, kinds + kinds / 3);
        bytes += piece < kinds ? std::string(pieces[piece]) : std::string(1, static_cast<char>(pick_between(0, 255)));
    }
    return bytes;
}

}  // namespace linkhealth
