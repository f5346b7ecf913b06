#include "host/foreign_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "host/file_blocks.hpp"
#include "host/path_walk.hpp"
#include "host/program.hpp"
#include "host/trusted_path.hpp"

namespace linkhealth {
namespace {

Result<> only_roots_links(const PathStep& step) {
    if (!S_ISLNK(step.status->st_mode) || step.roots) return {};
    return root_refusal(fmt::format("{} is another user's link", step.path), "give the path without the link");
}

Result<> check_not_planted(const PathStep& last, bool writing) {
    const struct stat& file = *last.status;
    const struct stat& directory = last.directory_status;
    if (S_ISREG(file.st_mode) && file.st_nlink > 1 && (directory.st_uid != 0 || others_can_write(directory))) {
        return root_refusal(fmt::format("{} is a hard link that another user could have made", last.path),
                            "remove it, or use another name");
    }
    const bool shared = (directory.st_mode & S_ISVTX) != 0 && others_can_write(directory);
    if (writing && !last.roots && (shared || !S_ISREG(file.st_mode)))
        return root_refusal(fmt::format("another user has made {}", last.path), "remove it, or use another name");
    return {};
}

}  // namespace

Result<Descriptor> open_foreign_file(const std::string& path, int flags, unsigned mode) {
    if (!running_as_root()) return open_path(path, flags, mode);
    const auto last = walk_path(path, only_roots_links);
    if (!last) return fail(last.error());
    const auto open_last = [&](int last_flags) -> Result<Descriptor> {
        Descriptor file(openat(last->directory.number(), last->name.c_str(), last_flags | O_CLOEXEC | O_NOCTTY, mode));
        if (!file) return system_failure(path);
        return file;
    };
    if (last->inherited) return open_last(flags);
    if (!last->status) return open_last(flags | O_NOFOLLOW | ((flags & O_CREAT) != 0 ? O_EXCL : 0));
    if (const auto sound = check_not_planted(*last, (flags & O_ACCMODE) != O_RDONLY); !sound)
        return fail(sound.error());

    // Nothing is cut or waited for until what was really opened has been judged too.
    const bool regular = S_ISREG(last->status->st_mode);
    auto file = open_last((flags & ~(O_TRUNC | O_CREAT)) | O_NOFOLLOW | (regular ? O_NONBLOCK : 0));
    if (!file) return file;
    struct stat opened{};
    if (fstat(file->number(), &opened) != 0) return system_failure(path);
    PathStep now{.directory_status = last->directory_status, .path = last->path, .status = opened};
    now.roots = opened.st_uid == 0 || (last->roots && opened.st_uid == last->status->st_uid);
    if (const auto sound = check_not_planted(now, (flags & O_ACCMODE) != O_RDONLY); !sound) return fail(sound.error());
    if (S_ISREG(opened.st_mode) && (flags & O_TRUNC) != 0 && ftruncate(file->number(), 0) != 0)
        return system_failure(path);
    return file;
}

Result<std::string> read_foreign_file(const std::string& path, std::size_t max_bytes) {
    const auto file = path == "-" ? open_input(path) : open_foreign_file(path, O_RDONLY | O_NONBLOCK);
    return file ? read_to_end(*file, path, max_bytes) : fail(file.error());
}

}  // namespace linkhealth
