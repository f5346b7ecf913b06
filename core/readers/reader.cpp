#include "readers/reader.hpp"

#include <cerrno>

#include "base/json_codec.hpp"

namespace linkhealth {
namespace {

struct Refusal {
    double until_uptime_s = 0;
    Gap gap;
    LH_FIELDS(until_uptime_s, gap)
};

}  // namespace

std::string ReadContext::pci_directory(std::string_view address) const {
    return fmt::format("{}/sys/bus/pci/devices/{}", root, address);
}

void ReadContext::back_off(const std::string& what, const Gap& why) const {
    notes["refused " + what] = to_json(Refusal{uptime_s + hour_s, why});
}

std::optional<Gap> ReadContext::backing_off(const std::string& what) const {
    const auto note = notes.find("refused " + what);
    if (note == notes.end()) return std::nullopt;
    const auto refusal = from_json<Refusal>(note->second);
    if (refusal && uptime_s < refusal->until_uptime_s) return refusal->gap;
    notes.erase(note);
    return std::nullopt;
}

Gap gap_from(const Error& error) {
    switch (error.code) {
        case EACCES:
        case EPERM: return {Missing::denied, error.message, std::string(enable_service_remedy)};
        case ENOENT:
        case ENOTTY:
        case EOPNOTSUPP: return {Missing::unsupported, error.message};
        case ETIMEDOUT: return {Missing::timed_out, error.message};
        case EFBIG: return {Missing::malformed, error.message};
        default: return {Missing::failed, error.message};
    }
}

}  // namespace linkhealth
