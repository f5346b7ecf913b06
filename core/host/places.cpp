#include "host/places.hpp"

#include "base/text.hpp"
#include "host/files.hpp"
#include "host/program.hpp"

namespace linkhealth {
namespace {

constexpr unsigned world_readable = 0755;
constexpr unsigned owner_only = 0700;

// Monitoring accounts often have no home, and /var/tmp outlasts a reboot.
std::string private_path() { return fmt::format("/var/tmp/linkhealth-{}", user_id()); }

std::string default_state_directory() { return running_as_root() ? "/var/lib/linkhealth" : private_path(); }

}  // namespace

std::string Places::state_directory() const {
    if (!state_dir.empty()) return state_dir;
    // Another root is another host, whose ports must not enter this one's history.
    return root.empty() ? default_state_directory()
                        : fmt::format("{}/root{}", default_state_directory(), replace_each(root, "/", '-'));
}

Result<> Places::prepare() const {
    const unsigned mode = running_as_root() ? world_readable : owner_only;
    if (state_dir.empty()) {
        if (auto base = make_own_directory(default_state_directory(), mode); !base) return base;
    }
    return make_directory(state_directory(), mode);
}

std::string Places::published_snapshot() const {
    return state_dir.empty() ? "/run/linkhealth/snapshot.json" : own_snapshot();
}

std::string Places::resident_snapshot() const { return running_as_root() ? published_snapshot() : own_snapshot(); }

Result<std::string> private_directory() {
    if (auto made = make_own_directory(private_path(), owner_only); !made) return fail(made.error());
    return private_path();
}

}  // namespace linkhealth
