#include "host/trusted_code.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/program.hpp"

namespace linkhealth {
namespace {

Result<> check_only_root_writes(const std::string& path, int links_left) {
    const std::string parent(parent_path(path));
    if (!path.empty()) {
        if (auto above = check_only_root_writes(parent, links_left); !above) return above;
    }
    const std::string name = path.empty() ? "/" : path;
    struct stat status{};
    if (lstat(name.c_str(), &status) != 0) return system_failure(name);
    // In a sticky directory, as /tmp is, others cannot replace what root owns.
    const bool guarded = S_ISLNK(status.st_mode) || (S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0);
    if (status.st_uid != 0 || (!guarded && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0))
        return fail(Error{fmt::format("refused as root: another user can write to {}", name), EPERM});
    if (!S_ISLNK(status.st_mode)) return {};

    std::array<char, PATH_MAX> bytes;
    const ssize_t length = readlink(name.c_str(), bytes.data(), bytes.size());
    if (length <= 0 || links_left == 0) return fail("{}: cannot follow the link", name);
    const std::string target(bytes.data(), length);
    return check_only_root_writes(target.starts_with('/') ? target : fmt::format("{}/{}", parent, target),
                                  links_left - 1);
}

}  // namespace

Result<> check_trusted_code(const std::string& path) {
    constexpr int most_links = 8;
    if (!path.starts_with('/')) return fail("{}: not an absolute path", path);
    if (!path_exists(path)) return system_failure(path);
    return running_as_root() ? check_only_root_writes(path, most_links) : Result<>();
}

Result<> check_trusted_command(const std::vector<std::string>& command) {
    for (const std::string& word : command) {
        struct stat status{};
        const bool names_file = word.starts_with('/') && stat(word.c_str(), &status) == 0 && S_ISREG(status.st_mode);
        if (&word != &command.front() && !names_file) continue;
        if (auto trusted = check_trusted_code(word); !trusted) return trusted;
    }
    return {};
}

}  // namespace linkhealth
