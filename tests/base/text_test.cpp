#include "base/text.hpp"

#include "support/catch.hpp"

namespace linkhealth {

TEST_CASE("lines end in LF, CRLF or CR") {
    CHECK(lines("a\n  b\r\n\r\nc\rd") == std::vector<std::string_view>{"a", "b", "c", "d"});
}

TEST_CASE("numbers must be whole and finite") {
    CHECK(parse_double("2E-9") == 2e-9);
    CHECK(parse_unsigned("18446744073709551615") == UINT64_MAX);
    CHECK(parse_unsigned("0x15b3", 16) == 0x15b3);
    CHECK(leading_number("2.5 GT/s PCIe") == 2.5);
    for (const auto* bad : {"", "N/A", "inf", "nan", "3E-", "1,5"}) CHECK_FALSE(parse_double(bad));
    for (const auto* bad : {"-1", "18446744073709551616", "12 errors"}) CHECK_FALSE(parse_unsigned(bad));
}

TEST_CASE("terminal decoration and invalid bytes are dropped") {
    CHECK(as_displayed("\xEF\xBB\xBFState: \x1b[32mActive\n\x1b[0mVendor: AC\xFFME\x1b[") ==
          "State: Active\nVendor: ACME");
}

TEST_CASE("printable text has no control characters") {
    CHECK(printable("a\x1b[2J\nb\xC2\x9B\xC3\xA9") == "a [2J b \xC3\xA9");
}

TEST_CASE("shortening never splits a character") {
    CHECK(shortened("ab\xC3\xA9\xC3\xA9xx", 6) == "ab...");
    CHECK(shortened("abc", 3) == "abc");
}

TEST_CASE("ratios print with two digits at most") {
    CHECK(ratio_text(3.14e-6) == "3.1e-6");
    CHECK(ratio_text(1e-13) == "1e-13");
    CHECK(ratio_text(0) == "0");
}

}  // namespace linkhealth
