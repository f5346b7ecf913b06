#pragma once

#include <set>

#include "model/counters.hpp"

namespace linkhealth {

// Stand-ins for what identifies a site. Names are found in any letter case; GUIDs and UUIDs by their shape.
class Aliases {
public:
    void add_host(std::string_view name);
    void add_serial(std::string_view serial);

    // For a field that is nothing but an identity, however short.
    std::string whole(std::string_view identity);
    std::string within(std::string_view text);

private:
    struct Replacement {
        std::size_t length;
        std::string text;
    };
    void add(const std::string& name, const std::string& alias);
    std::optional<Replacement> name_at(std::string_view text) const;
    std::optional<Replacement> identifier_at(std::string_view text);

    ByName<std::string> names_;  // in lower case
    std::set<std::size_t, std::greater<>> lengths_;
    std::map<std::uint64_t, std::size_t> guids_;
    int hosts_ = 0, serials_ = 0;
};

}  // namespace linkhealth
