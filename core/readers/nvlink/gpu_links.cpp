#include "readers/nvlink/gpu_links.hpp"

#include "decode/nvlink/link_counters.hpp"
#include "model/counter_names.hpp"
#include "model/nvlink.hpp"

namespace linkhealth {
namespace {

using nvml::Status;

// The link count may leave out inactive links, which need not be the last ones.
constexpr unsigned always_probed_links = 18;

template <class Entry>
nvml::Answer<std::uint64_t> entry_count(const Entry& entry) {
    return nvml::count_of(entry.status, entry.type, entry.value);
}

Reading<LinkState> nvml_link_state(std::uint64_t state) {
    if (state == nvml::link_inactive) return LinkState::down;
    if (state == nvml::link_active) return LinkState::up;
    return state == nvml::link_asleep ? Reading(LinkState::asleep) : Missing::malformed;
}

bool link_is_up(const Port& port) { return port.link && port.link->state == LinkState::up; }

std::vector<LinkCourse> courses_of(const std::vector<Port>& ports) {
    std::vector<LinkCourse> courses;
    courses.reserve(ports.size());
    for (const Port& port : ports) {
        LinkCourse& course = courses.emplace_back(LinkCourse{port.number});
        if (port.link) course.state = port.link->state;
        if (port.errors) course.drops = port.errors->total(counter::link_downs);
        if (port.counters) course.failed_recoveries = port.counters->total(counter::failed_recoveries);
    }
    return courses;
}

bool is_never_answered(Status status) { return nvml::is_absent(status) || status == Status::no_permission; }

bool has_failed(const auto& answer) { return !answer && !is_never_answered(answer.error()); }

// `entries` has one for each of `asked` for each port in turn. Gives those that no link will ever answer.
template <class Entry>
std::vector<const LinkCounter*> store_counts(std::vector<Port>& ports, const std::vector<const LinkCounter*>& asked,
                                             const std::vector<Entry>& entries, FailedCounts& failed) {
    std::vector<const LinkCounter*> absent;
    for (std::size_t which = 0; which < asked.size(); ++which) {
        bool exists = false;
        for (std::size_t link = 0; link < ports.size(); ++link) {
            const auto count = entry_count(entries[link * asked.size() + which]);
            if (count) put_link_count(ports[link], *asked[which], *count);
            if (has_failed(count)) failed[ports[link].number].push_back({asked[which], count.error()});
            exists = exists || count || has_failed(count);
        }
        if (!exists) absent.push_back(asked[which]);
    }
    return absent;
}

// The BER that a field gives, as a count or as a ratio. Empty for other fields.
std::string_view ber_given_by(const LinkCounter& field) {
    if (field.name == counter::raw_errors || field.name.starts_with("lane")) return counter::raw_errors;
    return field.name == counter::effective_errors || field.name == counter::symbol_errors ? field.name : "";
}

// The error that leaves one of a link's BERs without any field to judge it by.
std::optional<Status> ber_failure(const Port& port, const std::vector<FailedCount>& failed) {
    const auto gives = [&](std::string_view ber, const LinkCounter& field) {
        return ber_given_by(field) == ber && (port.errors->total(field.name) || port.errors->device_ratio(field.name));
    };
    for (const auto& [counter, status] : failed) {
        const auto ber = ber_given_by(*counter);
        const auto gives_it = [&](const LinkCounter& field) { return gives(ber, field); };
        if (!ber.empty() && (!port.errors || std::ranges::none_of(link_counter_table(), gives_it))) return status;
    }
    return std::nullopt;
}

}  // namespace

Gap nvml_gap(nvml::Library& library, Status status, std::string_view what) {
    std::string detail = fmt::format("{}: {}", what, library.explain(status));
    switch (status) {
        case Status::no_permission: return {Missing::denied, std::move(detail), std::string(enable_service_remedy)};
        case Status::reset_required: return {Missing::failed, std::move(detail), "reset the GPU"};
        case Status::library_mismatch:
            return {Missing::failed, std::move(detail), "reload the NVIDIA driver or reboot"};
        default: return {Missing::failed, std::move(detail), "check the NVIDIA driver with nvidia-smi"};
    }
}

nvml::Answer<std::vector<Port>> GpuLinks::read(bool bit_errors_due) {
    auto ports = read_states();
    if (!ports) return ports;
    const FailedCounts failed = read_counters(*ports, bit_errors_due);
    // The older counters count other things, so they never stand in for a field that is missing for a moment.
    const bool has_fields = !failed.empty() || std::ranges::any_of(*ports, [](const Port& port) {
        return port.errors || (port.counters && port.counters->total(counter::replays));
    });
    for (Port& port : *ports) {
        if (!has_fields) read_older_counters(port);
        complete_link_counters(port);
        if (link_is_up(port) && failed.contains(port.number)) note_failures(port, failed.at(port.number));
        if (link_is_up(port) && !port.counters && !port.errors) {
            port.counters = Gap{Missing::unsupported, "NVML gives no error counter for this link",
                                "compare with nvidia-smi nvlink -e"};
        }
    }
    return ports;
}

nvml::Answer<std::vector<Port>> GpuLinks::read_states() {
    std::array<nvml::FieldValue, 2> common{{{nvml::field::link_count}, {nvml::field::common_speed}}};
    library_.read_fields(device_, common);
    const auto count = entry_count(common[0]);
    const auto stated = static_cast<unsigned>(std::min<std::uint64_t>(count.value_or(0), max_nvlinks));
    std::vector<nvml::FieldValue> fields;
    for (unsigned link = 0; link < std::max(stated, always_probed_links); ++link)
        fields.insert(fields.end(), {{nvml::field::link_state, link}, {nvml::field::link_speed, link}});
    library_.read_fields(device_, fields);

    std::vector<Port> ports;
    ports.reserve(fields.size() / 2);
    for (std::size_t at = 0; at < fields.size(); at += 2) {
        const unsigned number = fields[at].scope;
        auto state = entry_count(fields[at]);
        if (!state && nvml::is_absent(state.error())) state = library_.link_state(device_, number);
        if (state == tl::unexpected(Status::gpu_is_lost) ||
            (state == tl::unexpected(Status::function_not_found) && fields[at].status == Status::function_not_found))
            return tl::unexpected(state.error());
        if (state == tl::unexpected(Status::function_not_found)) can_ask_states_ = false;
        const bool past_the_end =
            count && number >= stated && state.value_or(nvml::link_inactive) == nvml::link_inactive;
        if (past_the_end || (!state && nvml::is_absent(state.error()))) continue;

        Port& port = ports.emplace_back(Port{.kind = DeviceKind::gpu, .number = static_cast<int>(number)});
        if (!state) {
            port.link = nvml_gap(library_, state.error(), "the link's state cannot be read");
            continue;
        }
        port.link = Link{.protocol = Protocol::nvlink, .state = nvml_link_state(*state)};
        if (!port.link->state) port.link = Gap{Missing::malformed, fmt::format("unknown link state {}", *state)};
        if (!link_is_up(port)) continue;
        const auto megabytes = entry_count(fields[at + 1]).value_or(entry_count(common[1]).value_or(0));
        if (megabytes > 0) port.link->speed_gbps = nominal_nvlink_gbps(static_cast<double>(megabytes) / 1000);
        port.link->peer = peer_of(number);
    }
    return ports;
}

std::string GpuLinks::peer_of(unsigned link) {
    const auto [known, is_new] = peers_.try_emplace(link);
    if (!is_new) return known->second;
    std::vector<std::string> parts;
    const auto kind = library_.peer_kind(device_, link);
    if (kind == nvml::peer_is_gpu) parts.emplace_back("GPU");
    if (kind == nvml::peer_is_switch) parts.emplace_back("NVSwitch");
    if (const auto address = library_.peer_address(device_, link)) parts.push_back(*address);
    std::array<nvml::FieldValue, 1> remote{{{nvml::field::remote_link, link}}};
    library_.read_fields(device_, remote);
    if (const auto number = entry_count(remote[0])) parts.push_back(fmt::format("link {}", *number));
    return known->second = fmt::format("{}", fmt::join(parts, " "));
}

GpuLinks::Kind GpuLinks::kind_of(const LinkCounter& counter) {
    const bool is_event = counter.place == LinkCounter::Place::counters || counter.name == counter::link_downs;
    return is_event ? Kind::events : Kind::bit_errors;
}

FailedCounts GpuLinks::read_counters(std::vector<Port>& ports, bool bit_errors_due) {
    // A link that is not up may refuse what it would otherwise answer.
    const bool learn = !learnt_ && std::ranges::any_of(ports, link_is_up);
    learnt_ = learnt_ || learn;
    FailedCounts failed;
    const auto read_all = [&](Kind kind) {
        read_field_counters(ports, kind, learn, failed);
        read_firmware_counters(ports, kind, learn, failed);
    };
    read_all(Kind::events);
    auto courses = courses_of(ports);
    has_read_bit_errors_ = bit_errors_due || !failed.empty() || courses != courses_;
    if (has_read_bit_errors_) read_all(Kind::bit_errors);
    for (Port& port : ports) {
        if (has_read_bit_errors_) links_with_errors_[port.number] = bool(port.errors);
        if (links_with_errors_[port.number] && !port.errors) port.errors = Counters{};
    }
    courses_ = failed.empty() ? std::move(courses) : std::vector<LinkCourse>();
    return failed;
}

void GpuLinks::read_field_counters(std::vector<Port>& ports, Kind kind, bool learn, FailedCounts& failed) {
    std::vector<const LinkCounter*> asked;
    for (const LinkCounter& counter : link_counter_table()) {
        if (kind_of(counter) == kind && counter.field != 0 && !absent_fields_.contains(counter.field))
            asked.push_back(&counter);
    }
    std::ranges::stable_sort(asked, {}, &LinkCounter::name);  // the order in which they are cheapest to store
    std::vector<nvml::FieldValue> entries;
    entries.reserve(ports.size() * asked.size());
    for (const Port& port : ports) {
        for (const LinkCounter* counter : asked)
            entries.push_back({counter->field, static_cast<unsigned>(port.number)});
    }
    library_.read_fields(device_, entries);
    for (const LinkCounter* absent : store_counts(ports, asked, entries, failed)) {
        if (learn) absent_fields_.insert(absent->field);
    }
}

void GpuLinks::read_firmware_counters(std::vector<Port>& ports, Kind kind, bool learn, FailedCounts& failed) {
    std::vector<const LinkCounter*> asked;
    for (const LinkCounter& counter : link_counter_table()) {
        const bool has_field = counter.field != 0 && !absent_fields_.contains(counter.field);
        if (kind_of(counter) == kind && counter.port_counter != 0 && !has_field &&
            !absent_port_counters_.contains(counter.port_counter))
            asked.push_back(&counter);
    }
    std::vector<nvml::PortCounter> entries;
    entries.reserve(ports.size() * asked.size());
    for (const Port& port : ports) {
        for (const LinkCounter* counter : asked)
            entries.push_back({counter->port_counter, static_cast<unsigned>(port.number) + 1});
    }
    library_.read_port_counters(device_, entries);
    for (const LinkCounter* absent : store_counts(ports, asked, entries, failed)) {
        if (learn) absent_port_counters_.insert(absent->port_counter);
    }
}

void GpuLinks::note_failures(Port& port, const std::vector<FailedCount>& failed) {
    for (const auto& [counter, status] : failed) {
        if (ber_given_by(*counter).empty()) put_link_failure(port, *counter);
    }
    if (const auto status = ber_failure(port, failed))
        port.errors = nvml_gap(library_, *status, "the link's BER cannot be read");
}

// For a driver without the per-link fields.
void GpuLinks::read_older_counters(Port& port) {
    const auto count = [&](unsigned kind) {
        return library_.link_errors(device_, static_cast<unsigned>(port.number), kind);
    };
    const auto put = [&](std::string_view name, const nvml::Answer<unsigned long long>& value) {
        if (!value && !(has_failed(value) && link_is_up(port))) return;
        if (!port.counters) port.counters = Counters{};
        port.counters->set(name, value ? Reading(static_cast<std::uint64_t>(*value)) : Missing::failed);
    };
    put(counter::replays, count(nvml::replay_errors));
    put(counter::recoveries, count(nvml::recovery_errors));
    const auto in_flits = count(nvml::flit_crc_errors), in_data = count(nvml::data_crc_errors);
    if (has_failed(in_flits) || has_failed(in_data))
        return put(counter::crc_errors, has_failed(in_flits) ? in_flits : in_data);
    put(counter::crc_errors, in_flits ? *in_flits + in_data.value_or(0) : in_data);
}

}  // namespace linkhealth
