#include "decode/log/phrase_finder.hpp"

#include <cstring>
#include <stdexcept>

namespace linkhealth {
namespace {

constexpr std::size_t piece_bytes = 4;
constexpr int piece_hash_bits = 14;

std::uint32_t piece_hash(const char* bytes) {
    std::uint32_t piece = 0;
    std::memcpy(&piece, bytes, piece_bytes);
    return piece * 0x9e3779b1U >> (32 - piece_hash_bits);  // Fibonacci hashing
}

}  // namespace

PhraseFinder::PhraseFinder(const std::vector<std::string_view>& phrases) : first_(std::size_t{1} << piece_hash_bits) {
    for (const auto phrase : phrases) {
        if (phrase.size() < min_phrase_bytes || pieces_.size() + piece_bytes > UINT8_MAX) {
            throw std::logic_error("a phrase is too short, or there are too many");
        }
        for (std::size_t offset = 0; offset < piece_bytes; ++offset) {
            auto& first = first_[piece_hash(&phrase[offset])];
            pieces_.push_back({phrase, offset, first});
            first = static_cast<std::uint8_t>(pieces_.size() - 1);
        }
    }
}

std::size_t PhraseFinder::find(std::string_view text) const {
    const std::uint8_t* const first = first_.data();
    const char* const bytes = text.data();
    const std::size_t size = text.size();
    for (std::size_t at = 0; at + piece_bytes <= size; at += piece_bytes) {
        for (auto index = first[piece_hash(bytes + at)]; index != 0; index = pieces_[index].next) {
            const Piece& piece = pieces_[index];
            if (at >= piece.offset && text.substr(at - piece.offset).starts_with(piece.phrase)) return at;
        }
    }
    return std::string_view::npos;
}

}  // namespace linkhealth
