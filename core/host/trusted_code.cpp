#include "host/trusted_code.hpp"

#include <sys/stat.h>

#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/trusted_path.hpp"

namespace linkhealth {

Result<> check_trusted_code(const std::string& path) {
    if (!path.starts_with('/')) return fail("{}: not an absolute path", path);
    if (!path_exists(path)) return system_failure(path);
    return check_trusted_path(path);
}

Result<> check_trusted_command(const std::vector<std::string>& command) {
    if (auto program = check_trusted_code(command.front()); !program) return program;
    for (const std::string& word : command) {
        struct stat status{};
        if (stat(word.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
        if (auto trusted = check_trusted_path(word); !trusted) return trusted;
    }
    return {};
}

}  // namespace linkhealth
