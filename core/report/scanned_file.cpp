#include "report/scanned_file.hpp"

#include <algorithm>

#include "decode/log/log_scanner.hpp"
#include "decode/log/tool_output_sieve.hpp"
#include "host/file_blocks.hpp"

namespace linkhealth {

Result<ScannedFile> scan_file(const std::string& path, const std::string& label, std::size_t max_bytes) {
    // A log without time stamps is kept up to here, and then shown to every decoder.
    constexpr std::size_t max_bytes_beside_log = std::size_t{4} << 20;
    // Decoding these is slow, and an endless stream of them would take minutes to reach the limit on its size.
    constexpr std::size_t max_streamed_sightings = 1'000'000;
    const bool may_be_endless = is_stream(path);
    LogScanner scanner(label);
    std::optional<ToolOutputSieve> sieve;
    ScannedFile file;
    std::size_t bytes_before_log = 0;
    bool flooded = false;
    const auto read = read_blocks(path, [&](std::string_view block) {
        if (!scanner.recognised()) {
            bytes_before_log = (file.bytes += block).size();
        } else if (file.bytes.size() - bytes_before_log <= max_bytes_beside_log) {
            if (!sieve) sieve.emplace(file.bytes);
            sieve->sift(block, file.bytes);
        }
        scanner.feed(block);
        flooded = may_be_endless && scanner.sightings() > max_streamed_sightings;
        return !flooded && bytes_before_log <= max_bytes;
    });
    if (!read) return fail(read.error());
    if (bytes_before_log > max_bytes) return too_large(path, max_bytes);
    if (flooded)
        return fail("{}: more logged faults than the limit of {} for a stream; save the log to a file", path,
                    max_streamed_sightings);
    if (file.bytes.size() - bytes_before_log > max_bytes_beside_log)
        file.cut = too_large(path + ", beside its log", max_bytes_beside_log).value();
    // Every decoder looks at each line.
    constexpr std::ptrdiff_t max_lines = 2'000'000;
    const auto before_log = std::string_view(file.bytes).substr(0, bytes_before_log);
    if (std::ssize(before_log) > max_lines &&
        std::max(std::ranges::count(before_log, '\n'), std::ranges::count(before_log, '\r')) > max_lines)
        return fail("{}: more lines than the limit of {}", path, max_lines);
    file.log = scanner.finish();
    return file;
}

}  // namespace linkhealth
