#include "cli/ordering.hpp"

#include "base/text.hpp"
#include "host/files.hpp"
#include "host/program.hpp"
#include "model/fabric_terms.hpp"
#include "sampler/sampling.hpp"

namespace linkhealth {

int give_order(const Sources& sources, const std::string& match, const std::function<void(Orders&)>& change,
               std::string_view done) {
    if (!sources.inputs.empty()) return complain({"this command is about a host, not saved output"});
    auto observer = Observer::open(sources);
    if (!observer) return complain(observer.error());
    const Places places = sources.places().value();
    if (places.state_dir.empty() && !running_as_root() && path_exists(places.published_snapshot())) {
        return complain({"the resident sampler takes orders only from root"});
    }
    const Report report = observer->observe({}, default_timeout_s);
    const bool known =
        std::ranges::any_of(report.snapshot.readings.ports,
                            [&](const Port& port) { return port_matches(match, port); }) ||
        std::ranges::any_of(report.verdict.findings,
                            [&](const Finding& finding) { return matches_glob(match, finding.subject); }) ||
        std::ranges::count(report.snapshot.silences, match, &Silence::match) > 0;
    // A cable may be known only to linkhealth fabric.
    if (!known && match != "*" && !contains(match, between_cable_ends))
        return complain({fmt::format("no port matches \"{}\"; see linkhealth show", match)});
    if (const auto changed = change_orders(places, change); !changed) return complain(changed.error());

    if (!report.snapshot.resident) {
        if (const auto swept = sample_once(places, observer->config(), {Freshness::due_readers, default_timeout_s});
            !swept)
            return complain(swept.error());
    }
    fmt::print("{}{}\n", printable(done), report.snapshot.resident ? ", from the sampler's next sweep" : "");
    return 0;
}

}  // namespace linkhealth
