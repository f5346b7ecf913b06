#include <rapidcheck.h>

#include "base/json_codec.hpp"
#include "support/catch.hpp"

namespace linkhealth {
namespace {

struct Specimen {
    std::string text;
    std::vector<Reading<std::uint64_t>> counts;
    LH_FIELDS(text, counts)
};

}  // namespace

TEST_CASE("any bytes become printable text, which stays as it is") {
    CHECK(rc::check([](const std::string& bytes) {
        const std::string text = printable(bytes);
        return printable(text) == text && std::ranges::none_of(text, [](char byte) { return byte >= 0 && byte < ' '; });
    }));
}

TEST_CASE("text, counts and gaps survive JSON") {
    CHECK(rc::check([](const std::string& bytes, const std::vector<std::uint64_t>& counts) {
        Specimen sent{bytes, {counts.begin(), counts.end()}};
        sent.counts.emplace_back(Missing::denied);
        const auto received = from_json<Specimen>(to_json(sent));
        return received && received->text == printable(bytes) && received->counts == sent.counts;
    }));
}

}  // namespace linkhealth
