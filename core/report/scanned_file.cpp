#include "report/scanned_file.hpp"

#include <algorithm>

#include "decode/log/log_scanner.hpp"
#include "host/file_blocks.hpp"

namespace linkhealth {

Result<ScannedFile> scan_file(const std::string& path, const std::string& label, std::size_t max_bytes) {
    // Up to here a file with log lines may also hold a tool's output.
    constexpr std::size_t max_mixed_bytes = std::size_t{256} << 10;
    LogScanner scanner(label);
    ScannedFile file;
    std::size_t size = 0;
    const auto read = read_blocks(path, [&](std::string_view block) {
        scanner.feed(block);
        size += block.size();
        if (scanner.recognised() && size > max_mixed_bytes) {
            file.bytes.clear();
            return true;
        }
        file.bytes += block;
        return size <= max_bytes;
    });
    if (!read) return fail(read.error());
    if (file.bytes.size() > max_bytes) return too_large(path, max_bytes);
    // Every decoder looks at each line.
    constexpr std::ptrdiff_t max_lines = 2'000'000;
    if (std::ssize(file.bytes) > max_lines &&
        std::max(std::ranges::count(file.bytes, '\n'), std::ranges::count(file.bytes, '\r')) > max_lines)
        return fail("{}: more lines than the limit of {}", path, max_lines);
    file.log = scanner.finish();
    return file;
}

}  // namespace linkhealth
