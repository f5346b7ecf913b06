#include "sampler/memory_keeper.hpp"

#include <cerrno>

#include "host/files.hpp"

namespace linkhealth {

Result<> MemoryKeeper::try_open(std::string& sampler_state) {
    auto opened = HistoryStore::open(path_);
    if (!opened) return fail(opened.error());
    store_ = std::move(*opened);
    History loaded;
    auto result = store_->load(loaded, sampler_state);
    if (result) history = std::move(loaded);
    return result;
}

void MemoryKeeper::set_aside(const Error& error) {
    store_.reset();
    remove_file(path_ + "-journal");
    if (!rename_file(path_, path_ + ".corrupt")) return;
    once_ = {"history",
             {Missing::malformed,
              fmt::format("corrupt ({}); set aside as {}.corrupt and begun again", error.message, path_)},
             false};
}

std::string MemoryKeeper::open(const Places& places) {
    // SQLite is told to follow no link, so those in the directory's own path are resolved first.
    path_ = fmt::format("{}/{}", real_path(places.state_directory()).value_or(places.state_directory()),
                        file_name(places.history()));
    std::string sampler_state;
    auto opened = try_open(sampler_state);
    if (!opened && opened.error().code == EBADMSG) {
        set_aside(opened.error());
        sampler_state.clear();
        opened = try_open(sampler_state);
    }
    if (!opened) do_without(fmt::format("{}: {}", path_, opened.error().message));
    return opened ? sampler_state : "";
}

void MemoryKeeper::do_without(const std::string& reason) {
    store_.reset();
    lasting_ = {"history",
                {Missing::failed,
                 fmt::format("not kept, so windows, flapping and ports seen up are lost between runs ({})", reason)},
                false};
}

void MemoryKeeper::save(std::string_view sampler_state) {
    if (!store_) return;
    auto saved = store_->save(history, sampler_state);
    if (!saved && saved.error().code == EBADMSG) {
        // What is in memory is sound, and goes whole into the new file.
        set_aside(saved.error());
        auto fresh = HistoryStore::open(path_);
        if (!fresh) return do_without(fresh.error().message);
        store_ = std::move(*fresh);
        saved = store_->save(history, sampler_state);
    }
    lasting_.reset();
    if (saved) return;
    lasting_ = {"history",
                {Missing::failed, fmt::format("not saved, so new errors and drops are lost at a restart ({}: {})",
                                              path_, saved.error().message)},
                false};
}

void MemoryKeeper::report(Snapshot& snapshot) {
    if (lasting_) snapshot.troubles.push_back(*lasting_);
    if (once_) snapshot.troubles.push_back(*std::exchange(once_, std::nullopt));
}

}  // namespace linkhealth
