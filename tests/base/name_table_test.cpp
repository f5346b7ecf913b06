#include "base/name_table.hpp"

#include <rapidcheck.h>

#include <map>

#include "base/json_codec.hpp"
#include "support/catch.hpp"

namespace linkhealth {

TEST_CASE("a name table holds what a map would") {
    CHECK(rc::check([](const std::vector<std::pair<char, int>>& changes) {
        NameTable<int> table;
        std::map<std::string, int> map;
        for (const auto& [letter, value] : changes) {
            const std::string name = std::to_string(letter % 12);
            if (value % 3 == 0) {
                table.erase(name);
                map.erase(name);
            } else {
                table[name] = map[name] = value;
            }
            RC_ASSERT(table.contains(name) == map.contains(name));
        }
        RC_ASSERT(to_json(table) == to_json(map));
    }));
}

TEST_CASE("a name table is read from members in any order") {
    const auto table = from_json<NameTable<int>>(R"({"b":2,"c":3,"a":1,"b":4})").value();
    CHECK(to_json(table) == R"({"a":1,"b":2,"c":3})");
}

}  // namespace linkhealth
