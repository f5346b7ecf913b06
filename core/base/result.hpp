#pragma once

#include <fmt/format.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace linkhealth {

struct Error {
    std::string message;
    int code = 0;  // errno, where the system gave one
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Arguments>
tl::unexpected<Error> fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return tl::unexpected<Error>(Error{fmt::format(format, std::forward<Arguments>(arguments)...)});
}

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }

}  // namespace linkhealth
