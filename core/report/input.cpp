#include "report/input.hpp"

#include "base/text.hpp"
#include "history/series.hpp"
#include "host/files.hpp"
#include "report/capture/stored_policy.hpp"
#include "report/fabric_input.hpp"
#include "report/input_formats.hpp"
#include "report/nvlink_inputs.hpp"
#include "report/scanned_file.hpp"

namespace linkhealth {
namespace {

// The first that recognises a file has it.
// clang-format off
constexpr auto input_formats = std::to_array<InputFormat>({
    saved_eeprom,
    saved_snapshot,
    saved_mlxcables,
    saved_mlxlink,
    saved_fabric_scan,
    saved_nvidia_smi,
    saved_nmxt,
});
// clang-format on

// A file goes by its name, or by its path where two have the same name.
std::string input_label(const std::string& path, const std::vector<std::string>& all) {
    const auto same_name = [&](const std::string& other) {
        return other != path && file_name(other) == file_name(path);
    };
    if (path == "-") return "stdin";
    return printable(std::ranges::any_of(all, same_name) || file_name(path).empty() ? path : file_name(path));
}

void add_input(Snapshot& all, Snapshot one, const std::string& label) {
    if (one.taken && all.taken) {
        all.troubles.push_back(
            {label, {Missing::failed, "a second host's snapshot", "use linkhealth fleet for several hosts"}});
        return;
    }
    // A stale or failed sweep has no time, but names its host.
    if (one.taken || (!one.host.empty() && all.host.empty())) std::swap(all, one);
    join_saved_fabric(all, one, label);
    all.labels.insert(one.labels.begin(), one.labels.end());
    merge(all.readings, std::move(one.readings));
    all.troubles.insert(all.troubles.end(), one.troubles.begin(), one.troubles.end());
}

Snapshot join_series(std::vector<Snapshot> readings, const Config& config) {
    std::vector<Trouble> troubles;
    for (const Snapshot& reading : readings)
        troubles.insert(troubles.end(), reading.troubles.begin(), reading.troubles.end());
    std::erase_if(readings,
                  [](const Snapshot& reading) { return std::ranges::any_of(reading.troubles, &Trouble::blinding); });
    auto series = replay_series(std::move(readings), {.quiet_s = config.policy.setting("quiet_minutes") * minute_s});
    Snapshot snapshot =
        series ? std::move(*series)
               : unusable_input("series", series.error().message, "give one file of mlxlink -c for each reading");
    snapshot.troubles.insert(snapshot.troubles.begin(), troubles.begin(), troubles.end());
    return snapshot;
}

void take_stored_policy(std::string_view text, const std::string& label, Snapshot& snapshot,
                        std::optional<Policy>& policy) {
    auto stored = stored_policy_in(text);
    if (!stored) {
        snapshot.troubles.push_back({label,
                                     {Missing::malformed, "unreadable stored configuration: " + stored.error().message,
                                      "give one with --config"}});
    } else if (*stored) {
        policy = std::move(**stored);
    }
}

}  // namespace

Snapshot read_input(const std::string& path, const std::string& label, std::optional<Policy>* stored_policy) {
    auto file = scan_file(path, label, max_input_bytes);
    if (!file) return unusable_input(label, file.error().message, "check the file");
    const std::string text = as_displayed(file->bytes);
    for (const InputFormat format : input_formats) {
        auto snapshot = format({label, file->bytes, text});
        if (!snapshot) continue;
        if (file->cut) *snapshot = unusable_input(label, file->cut->message, "save the tool's output by itself");
        // Log lines may be pasted beside a tool's output. Those that a snapshot quotes are among its events already.
        if (format != saved_snapshot) merge(snapshot->readings, std::move(file->log));
        if (format == saved_snapshot && stored_policy != nullptr)
            take_stored_policy(text, label, *snapshot, *stored_policy);
        return std::move(*snapshot);
    }
    if (!file->log.logs.empty()) return {.readings = std::move(file->log)};
    if (trim(text).empty())
        return unusable_input(label, "the file is empty",
                              "save the tool's standard error too: mlxlink reports failures there");
    if (contains(file->bytes, std::string_view("\0", 1)))
        return unusable_input(label, "the file is binary or UTF-16", "save it as UTF-8 text");
    return unusable_input(label,
                          fmt::format("not output that linkhealth knows; it begins \"{}\"",
                                      shortened(printable(lines(trim(text).substr(0, 200)).front()), 60)),
                          "give the output of mlxlink -m -c");
}

Snapshot read_inputs(const std::vector<std::string>& paths, bool series, const Config& config,
                     std::optional<Policy>* stored_policy) {
    if (paths.size() > max_inputs)
        return unusable_input("input", fmt::format("more files than the limit of {}", max_inputs), "give fewer");
    std::vector<Snapshot> readings;
    Snapshot all;
    std::size_t devices = 0;
    for (const auto& path : paths) {
        const std::string label = input_label(path, paths);
        Snapshot one = read_input(path, label, series ? nullptr : stored_policy);
        devices += std::max(one.readings.ports.size(), one.readings.cards.size());
        if (devices > max_devices)
            return unusable_input("input", fmt::format("more devices than the limit of {}", max_devices),
                                  "give fewer files, or use linkhealth fleet");
        if (series) {
            readings.push_back(std::move(one));
        } else {
            add_input(all, std::move(one), label);
        }
    }
    finish_saved_fabric(all, config.readers.cabling_plan);
    return series ? join_series(std::move(readings), config) : all;
}

}  // namespace linkhealth
