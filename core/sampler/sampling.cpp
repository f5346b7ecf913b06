#include "sampler/sampling.hpp"

#include <cerrno>
#include <csignal>
#include <random>
#include <set>

#include "host/clock.hpp"
#include "host/files.hpp"
#include "host/lock.hpp"
#include "host/service_manager.hpp"
#include "host/signals.hpp"
#include "sampler/sampler.hpp"

namespace linkhealth {
namespace {

constexpr unsigned snapshot_mode = 0644;

Result<Descriptor> lock_state(const Places& places, std::string_view name, double deadline_s) {
    if (auto prepared = places.prepare(); !prepared) return fail(prepared.error());
    return lock_file(fmt::format("{}/{}.lock", places.state_directory(), name), deadline_s);
}

bool is_held(const Result<Descriptor>& lock) { return !lock && lock.error().code == EWOULDBLOCK; }

Result<Snapshot> read_snapshot(const std::string& path) {
    const auto text = read_file(path, max_snapshot_bytes);
    return text ? decode_snapshot(*text) : fail(text.error());
}

// The last snapshot, if it is of this boot and younger than this.
std::optional<Snapshot> recent_snapshot(const Places& places, double most_age_s) {
    auto last = read_snapshot(places.own_snapshot());
    const Moment now = host_moment(places.root);
    if (!last || !last->taken || !now.follows(*last->taken) || now.uptime_s - last->taken->uptime_s >= most_age_s)
        return std::nullopt;
    return std::move(*last);
}

void log_changes(const Snapshot& snapshot, std::set<std::string>& logged,
                 const std::function<void(std::string_view)>& log) {
    std::set<std::string> current;
    for (const Trouble& trouble : snapshot.troubles)
        current.insert(fmt::format("{}: {}", trouble.subject, trouble.gap.detail));
    for (const ReaderRun& run : snapshot.readers) {
        if (run.gap && run.gap->reason >= Missing::denied)
            current.insert(fmt::format("{} {}: {}", run.reader, run.card, run.gap->detail));
    }
    for (const auto& line : current) {
        if (!logged.contains(line)) log(line);
    }
    logged = std::move(current);
}

class Resident {
public:
    Resident(const Places& places, Config config, const std::string& no_state,
             const std::function<void(std::string_view)>& log)
        : places_(places),
          config_(std::move(config)),
          log_(log),
          sampler_(places, config_, Sampler::Life::resident, worker_lock_directory(places), no_state) {}

    void run(const Signals& signals, const std::function<Result<Config>()>& load_config) {
        // Jitter keeps a cluster's hosts from all touching their cards in the same instant of a collective.
        std::minstd_rand random(std::random_device{}());
        std::uniform_real_distribution jitter(0.9, 1.1);
        for (bool afresh = true;;) {
            const double next_s = steady_s() + config_.readers.interval_s * jitter(random);
            sweep(signals, std::exchange(afresh, false));
            wait_for_input(std::array{signals.descriptor()}, next_s);
            while (const auto signal = signals.take()) {
                if (signal != SIGHUP) return stop();
                reload(load_config());
                afresh = true;
            }
        }
    }

private:
    void sweep(const Signals& signals, bool afresh) {
        const ReaderSettings& readers = config_.readers;
        Snapshot snapshot =
            sampler_.sweep({afresh ? Freshness::all_readers : Freshness::due_readers, readers.deadline_s,
                            0.8 * std::max(readers.interval_s, afresh ? 10.0 : 0.0), signals.descriptor()});
        const std::string path = places_.resident_snapshot();
        auto published = make_directory(std::string(parent_path(path)), 0755);
        if (published) published = replace_file(path, encode_snapshot(snapshot), snapshot_mode);
        if (!published)
            snapshot.troubles.push_back({"snapshot", {Missing::failed, "not published: " + published.error().message}});
        log_changes(snapshot, logged_, log_);
        tell_service_manager("READY=1\nWATCHDOG=1");
    }

    void reload(Result<Config> config) {
        if (!config) return log_("keeping the old configuration: " + config.error().message);
        config_ = std::move(*config);
        sampler_.reconfigure(config_);
        log_("configuration reloaded");
    }

    void stop() {
        sampler_.save();
        remove_file(places_.resident_snapshot());
    }

    const Places& places_;
    Config config_;
    const std::function<void(std::string_view)>& log_;
    Sampler sampler_;
    std::set<std::string> logged_;
};

}  // namespace

std::string worker_lock_directory(const Places& places) {
    const std::string directory = places.state_directory() + "/locks";
    const auto usable = [&] { return places.prepare() && make_directory(directory, 0700) && is_writable(directory); };
    return usable() ? directory : private_directory().value_or("/nonexistent");
}

Result<Snapshot> sample_once(const Places& places, const Config& config, const SingleSweep& request) {
    constexpr double time_to_finish_s = 0.15;
    constexpr double stale_s = 180;
    const Signals signals{SIGTERM, SIGINT, SIGHUP};
    const double deadline_s = steady_s() + request.timeout_s;
    if (is_held(lock_state(places, "resident", 0))) {
        auto published = read_snapshot(places.resident_snapshot());
        if (published) return published;
    }
    const auto lock = lock_state(places, "sweep", deadline_s - time_to_finish_s);
    if (request.freshness == Freshness::recent_sweep) {
        if (auto recent = recent_snapshot(places, is_held(lock) ? stale_s : 0.85 * config.readers.interval_s))
            return std::move(*recent);
    }
    if (is_held(lock)) return fail(Error{"another sweep did not finish in time", ETIMEDOUT});

    Sampler sampler(places, config, Sampler::Life::one_sweep, worker_lock_directory(places),
                    lock ? "" : lock.error().message);
    const double allowed_s = std::max(time_to_finish_s, deadline_s - steady_s() - time_to_finish_s);
    Snapshot snapshot = sampler.sweep({request.freshness, allowed_s, allowed_s + 1, signals.descriptor()});
    if (signals.take()) return fail("interrupted");
    const auto published =
        lock ? replace_file(places.own_snapshot(), encode_snapshot(snapshot), snapshot_mode) : Result<>();
    if (!published)
        snapshot.troubles.push_back({"snapshot", {Missing::failed, "not stored: " + published.error().message}, false});
    return snapshot;
}

Result<> sample_resident(const Places& places, const std::function<Result<Config>()>& load_config,
                         const std::function<void(std::string_view)>& log) {
    constexpr double patience_for_probe_s = 0.5;  // single sweeps try this lock for an instant
    constexpr double patience_for_sweep_s = 60;
    const Signals signals{SIGTERM, SIGINT, SIGHUP};
    auto config = load_config();
    if (!config) return fail(config.error());
    const auto residence = lock_state(places, "resident", steady_s() + patience_for_probe_s);
    if (is_held(residence)) return fail("a sampler is already running for {}", places.state_directory());
    const auto lock = lock_state(places, "sweep", steady_s() + patience_for_sweep_s);
    if (is_held(lock)) return fail("a single sweep has held {} for a minute", places.state_directory());
    Resident(places, std::move(*config), lock ? "" : lock.error().message, log).run(signals, load_config);
    return {};
}

}  // namespace linkhealth
