#pragma once

#include "history/history_store.hpp"
#include "host/places.hpp"

namespace linkhealth {

// The history and its file. Whatever befalls the file, there is a history to work with, and word of what was lost.
class MemoryKeeper {
public:
    // Gives the sampler's own saved state, if any.
    std::string open(const Places& places);
    void save(std::string_view sampler_state);
    // Adds a loss that goes on to each snapshot, and one that is over to just one.
    void report(Snapshot& snapshot);
    // Carries on without a file.
    void do_without(const std::string& reason);

    History history;

private:
    Result<> try_open(std::string& sampler_state);
    void set_aside(const Error& error);

    std::string path_;
    std::optional<HistoryStore> store_;
    std::optional<Trouble> lasting_, once_;
};

}  // namespace linkhealth
