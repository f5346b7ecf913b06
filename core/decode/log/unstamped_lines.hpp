#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace linkhealth {

// Sifts from a log what may be a tool's output, saved in the same file: the lines without a time stamp, and
// nvidia-smi's, which are understood behind a logger's prefix too.
class UnstampedLines {
public:
    // Takes the next bytes, cut anywhere. A line that began before the first call is kept.
    void sift(std::string_view bytes, std::string& kept);

private:
    bool is_stamped(std::string_view line);

    bool in_mid_line_ = true;
    bool keeping_ = true;
    std::optional<bool> has_listed_gpus_;
    std::string last_opening_;  // of a line with a stamp in brackets
};

}  // namespace linkhealth
