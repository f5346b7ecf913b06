#include "report/capture/aliases.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/text.hpp"

namespace linkhealth {
namespace {

bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

bool word_ends_at(std::string_view text, std::size_t at) {
    return at == text.size() || (at < text.size() && !is_word_byte(text[at]));
}

// In a shape, "h" is any hexadecimal digit.
bool starts_with_shape(std::string_view text, std::string_view shape) {
    const auto fits = [](char wanted, char byte) {
        return wanted == 'h' ? std::isxdigit(static_cast<unsigned char>(byte)) != 0
                             : wanted == std::tolower(static_cast<unsigned char>(byte));
    };
    return word_ends_at(text, shape.size()) && std::equal(shape.begin(), shape.end(), text.begin(), fits);
}

// Tools leave out a GUID's leading zeros.
constexpr auto guid_shapes =
    std::to_array<std::string_view>({"0xhhhhhhhhhhhhhhhh", "0xhhhhhhhhhhhhhhh", "0xhhhhhhhhhhhhhh", "0xhhhhhhhhhhhhh",
                                     "hhhh:hhhh:hhhh:hhhh", "hh:hh:hh:hh:hh:hh:hh:hh", "hhhhhhhhhhhhhhhh"});
constexpr std::string_view uuid_shape = "hhhhhhhh-hhhh-hhhh-hhhh-hhhhhhhhhhhh";

std::string in_shape(std::uint64_t number, std::string_view shape) {
    std::string text(shape);
    for (std::size_t at = text.size(); at-- > 0;) {
        if (text[at] == 'h') text[at] = "0123456789abcdef"[std::exchange(number, number / 16) % 16];
    }
    return text;
}

}  // namespace

void Aliases::add(const std::string& name, const std::string& alias) {
    names_.try_emplace(name, alias);
    // In free text, a letter or a short number is more likely a unit or a reading.
    constexpr std::size_t shortest_number = 6;
    const bool is_number = name.find_first_not_of("0123456789") == std::string::npos;
    if (name.size() >= (is_number ? shortest_number : 2)) lengths_.insert(name.size());
}

void Aliases::add_host(std::string_view name) {
    const std::string full = lower_case(trim(name));
    const std::string first(before(full, "."));
    if (first.empty()) return;
    if (!names_.contains(first)) add(first, fmt::format("host-{}", ++hosts_));
    add(full, names_.at(first));
}

void Aliases::add_serial(std::string_view serial) {
    const std::string name = lower_case(trim(serial));
    if (!name.empty() && !names_.contains(name)) add(name, fmt::format("SERIAL-{}", ++serials_));
}

std::optional<Aliases::Replacement> Aliases::name_at(std::string_view text) const {
    for (const std::size_t length : lengths_) {
        const auto found = word_ends_at(text, length) ? names_.find(lower_case(text.substr(0, length))) : names_.end();
        if (found != names_.end()) return Replacement{length, found->second};
    }
    return std::nullopt;
}

std::optional<Aliases::Replacement> Aliases::identifier_at(std::string_view text) {
    if (starts_with_shape(text, uuid_shape)) {
        // A UUID is too random to guess from its hash, and two captures still show whether they are of one boot.
        const auto hash = std::hash<std::string>()(lower_case(text.substr(0, uuid_shape.size())));
        return Replacement{uuid_shape.size(), in_shape(hash, uuid_shape)};
    }
    for (const std::string_view shape : guid_shapes) {
        if (!starts_with_shape(text, shape)) continue;
        std::string digits(text.substr(0, shape.size()).substr(shape.starts_with("0x") ? 2 : 0));
        std::erase(digits, ':');
        const std::uint64_t guid = parse_unsigned(digits, 16).value_or(0);
        // A GUID begins with its maker's number. Without one, this is a register's value.
        constexpr int serial_bits = 40;
        if (guid >> serial_bits == 0) return std::nullopt;
        const std::size_t number = guids_.try_emplace(guid, guids_.size() + 1).first->second;
        return Replacement{shape.size(), in_shape(number, shape)};
    }
    return std::nullopt;
}

std::string Aliases::whole(std::string_view identity) {
    const auto found = names_.find(lower_case(trim(identity)));
    return found == names_.end() ? within(identity) : found->second;
}

std::string Aliases::within(std::string_view text) {
    std::string masked;
    for (std::size_t at = 0; at < text.size();) {
        std::optional<Replacement> found;
        if (at == 0 || !is_word_byte(text[at - 1])) {
            found = name_at(text.substr(at));
            if (!found) found = identifier_at(text.substr(at));
        }
        masked += found ? found->text : std::string(1, text[at]);
        at += found ? found->length : 1;
    }
    return masked;
}

}  // namespace linkhealth
