#include "host/output_file.hpp"

#include <fcntl.h>

#include "host/foreign_file.hpp"

namespace linkhealth {

Result<> write_output_file(const std::string& path, std::string_view content) {
    const auto file = open_foreign_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (!file) return fail(file.error());
    if (!write_all(file->number(), content)) return system_failure(path);
    return {};
}

}  // namespace linkhealth
