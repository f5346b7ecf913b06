#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <string>

// The C library's own version of a function that this library replaces.
#define LIBC(function)                                                                                 \
    ([] {                                                                                              \
        static const auto next = reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function)); \
        return next;                                                                                   \
    }())

namespace mlxsim {

inline std::string simulated_root() {
    const char* root = std::getenv("MLXSIM_ROOT");
    return root != nullptr ? root : "/nonexistent";
}

}  // namespace mlxsim
