#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace linkhealth {

// Finds any of a few dozen phrases in one pass, where memmem would take a pass for each. It looks only at every
// fourth position: wherever a phrase lies, one of its first four 4-byte pieces falls on such a position.
class PhraseFinder {
public:
    static constexpr std::size_t min_phrase_bytes = 7;

    // At most 63 phrases, which must outlive the finder.
    explicit PhraseFinder(const std::vector<std::string_view>& phrases);
    // A position inside the first phrase in the text, or npos.
    std::size_t find(std::string_view text) const;

private:
    struct Piece {
        std::string_view phrase;
        std::size_t offset = 0;
        std::uint8_t next = 0;  // with the same hash
    };

    std::vector<Piece> pieces_{1};     // 0 stands for none
    std::vector<std::uint8_t> first_;  // by hash
};

}  // namespace linkhealth
