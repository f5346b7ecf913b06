#include "host/file_blocks.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "host/descriptor.hpp"

namespace linkhealth {

Result<> read_blocks(const std::string& path, const std::function<bool(std::string_view)>& visit) {
    const auto file = path == "-" ? Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)) : open_path(path, O_RDONLY);
    if (!file) return fail(file.error());
    for (std::string block;; block.clear()) {
        const auto more = read_some(file->number(), block);
        if (!more) return system_failure(path);
        if (!*more || !visit(block)) return {};
    }
}

}  // namespace linkhealth
