#include "report/nvlink_inputs.hpp"

#include "decode/nvlink/listing.hpp"
#include "model/counter_names.hpp"

namespace linkhealth {
namespace {

Snapshot snapshot_of_listing(NvlinkListing listing, const SavedFile& file, std::string_view source) {
    Snapshot snapshot;
    if (!listing.flaw.empty()) snapshot = unusable_input(file.label, listing.flaw, "save the tool's whole output");
    snapshot.readings = std::move(listing.readings);
    stamp(snapshot.readings, source, 0);
    return snapshot;
}

}  // namespace

std::optional<Snapshot> saved_nvidia_smi(const SavedFile& file) {
    auto listing = decode_nvidia_smi(file.text, file.label);
    if (!listing) return std::nullopt;
    return snapshot_of_listing(std::move(*listing), file, "nvidia-smi");
}

std::optional<Snapshot> saved_nmxt(const SavedFile& file) {
    auto listing = decode_nmxt(file.text);
    if (!listing) return std::nullopt;
    for (Port& port : listing->readings.ports) {
        // A port with no cable is down by design, and has never dropped.
        const bool has_dropped = port.errors && port.errors->total(counter::link_downs).value_or(0) > 0;
        port.saved = has_dropped || !port.combined_link().is_down();
    }
    return snapshot_of_listing(std::move(*listing), file, "nvswitch");
}

}  // namespace linkhealth
