#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

// Lists a struct's members for the JSON and TOML codecs. A member's name is its key there, so it is public contract.
#define LH_FIELDS(...)                                               \
    static constexpr auto field_names = LH_NAME_ARRAY(#__VA_ARGS__); \
    template <class Visitor>                                         \
    void with_fields(Visitor&& visitor) {                            \
        visitor(__VA_ARGS__);                                        \
    }                                                                \
    template <class Visitor>                                         \
    void with_fields(Visitor&& visitor) const {                      \
        visitor(__VA_ARGS__);                                        \
    }

// Declares an enum whose values convert to and from their own spelling.
#define LH_ENUM(Name, ...)           \
    enum class Name { __VA_ARGS__ }; \
    constexpr auto enum_names(Name) { return LH_NAME_ARRAY(#__VA_ARGS__); }

#define LH_NAME_ARRAY(list) ::linkhealth::split_names<::linkhealth::count_names(list)>(list)

namespace linkhealth {

constexpr std::size_t count_names(std::string_view list) {
    return 1 + static_cast<std::size_t>(std::count(list.begin(), list.end(), ','));
}

template <std::size_t Count>
constexpr std::array<std::string_view, Count> split_names(std::string_view list) {
    std::array<std::string_view, Count> names;
    for (auto& name : names) {
        list.remove_prefix(list.find_first_not_of(", "));
        name = list.substr(0, list.find_first_of(", "));
        list.remove_prefix(name.size());
    }
    return names;
}

template <class T>
concept Reflected = requires { T::field_names; };

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { enum_names(value); };

template <NamedEnum Enum>
inline constexpr auto names_of = enum_names(Enum{});

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
    return names_of<Enum>[static_cast<std::size_t>(value)];
}

template <NamedEnum Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
    const auto found = std::find(names_of<Enum>.begin(), names_of<Enum>.end(), name);
    if (found == names_of<Enum>.end()) return std::nullopt;
    return static_cast<Enum>(found - names_of<Enum>.begin());
}

// Calls visit(name, member) for each member, in order.
template <class Struct, class Visit>
void for_each_field(Struct& object, Visit visit) {
    object.with_fields([&](auto&... members) {
        std::size_t index = 0;
        (visit(std::remove_const_t<Struct>::field_names[index++], members), ...);
    });
}

template <class T, template <class...> class Template>
inline constexpr bool is_instance_of = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance_of<Template<Arguments...>, Template> = true;

}  // namespace linkhealth
