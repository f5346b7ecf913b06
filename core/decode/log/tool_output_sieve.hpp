#pragma once

#include <string>
#include <string_view>

namespace linkhealth {

// Sifts from a log what may be a tool's output, saved in the same file: the lines without a time stamp, and
// nvidia-smi's, which are understood behind a logger's prefix too.
class ToolOutputSieve {
public:
    // `kept` is what came before, unsifted. Its last line is kept to its end.
    explicit ToolOutputSieve(std::string_view kept);

    // Takes the next bytes, cut anywhere.
    void sift(std::string_view bytes, std::string& kept);

private:
    bool is_stamped(std::string_view line);

    bool in_mid_line_ = true;
    bool keeping_ = true;
    bool has_listed_gpus_;
    std::string last_opening_;  // of a line with a stamp in brackets
};

}  // namespace linkhealth
