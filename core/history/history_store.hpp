#pragma once

#include "history/history.hpp"
#include "host/database.hpp"

namespace linkhealth {

inline constexpr int history_format = 1;

// The history in SQLite. Table `state` has one JSON document for the host, the sampler and each device; table `rows`
// has the timelines' rows, so that a save writes only the newest.
class HistoryStore {
public:
    // EBADMSG for a corrupt file; ENOTSUP for a later format.
    static Result<HistoryStore> open(const std::string& path, Database::Access access = Database::Access::write);

    // `sampler` is the sampler's own state, which is saved in one transaction with the events that it led to.
    Result<> load(History& history, std::string& sampler);
    Result<> save(History& history, std::string_view sampler);

private:
    // Of a timeline, its first row's start and its last row's end.
    struct Stored {
        double start_s = -1, end_s = -1;
    };

    explicit HistoryStore(Database database) : database_(std::move(database)) {}
    Result<> write_changes(History& history, std::string_view sampler);

    Database database_;
    ByName<Stored> stored_;  // the devices and timelines on disk
};

}  // namespace linkhealth
