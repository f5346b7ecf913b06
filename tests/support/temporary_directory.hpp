#pragma once

#include <string>
#include <string_view>

namespace linkhealth {

class TemporaryDirectory {
public:
    TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::string& path() const { return path_; }
    // Writes a file, with its parents, and returns its whole path.
    std::string write(std::string_view relative_path, std::string_view content) const;

private:
    std::string path_;
};

}  // namespace linkhealth
