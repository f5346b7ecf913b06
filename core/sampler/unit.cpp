#include "sampler/unit.hpp"

#include <tuple>

#include "base/text.hpp"
#include "host/clock.hpp"
#include "readers/nvlink/unread_errors.hpp"

namespace linkhealth {
namespace {

constexpr std::string_view gpu_reader = "nvml";

// Two ports of one label would share their series. A site's port that has only a label is the known one of that name.
void identify_by_label(std::vector<Port>& ports, const std::vector<Port>& known) {
    for (Port& port : ports) {
        const auto same = port.address.empty() ? std::ranges::find(known, port.label, &Port::label) : known.end();
        if (same != known.end()) std::tie(port.address, port.number) = std::tie(same->address, same->number);
    }
}

}  // namespace

std::vector<const ReaderEntry*> Unit::readers() const {
    std::vector<const ReaderEntry*> mine;
    for (const ReaderEntry& entry : reader_table()) {
        if (setup_.is_card ? entry.reach == Reach::card : entry.name == before(setup_.unit, ":"))
            mine.push_back(&entry);
    }
    return mine;
}

bool Unit::disabled(const ReaderEntry& reader) const {
    return std::ranges::count(setup_.settings.disable, reader.name) > 0;
}

void Unit::start(std::vector<Card> cards, double uptime_s, Freshness freshness, double allowed_s) {
    cards_ = std::move(cards);
    if (busy()) return;
    Job job{.cards = cards_,
            .notes = memory_.notes,
            .every_source = freshness == Freshness::every_source,
            .allowed_s = allowed_s};
    for (const ReaderEntry* reader : readers()) {
        if (disabled(*reader)) continue;
        const auto last = memory_.fragments.find(reader->name);

        const bool due = freshness >= Freshness::all_readers || last == memory_.fragments.end() ||
                         (setup_.is_card && reader->pace == Pace::cheap) ||
                         uptime_s - last->second.run.uptime_s >= due_after_s(reader->interval_s(setup_.settings));
        (due ? job.due : job.standby).emplace_back(reader->name);
        // A gap has taken the place of the last reading.
        if (freshness >= Freshness::all_readers || (last != memory_.fragments.end() && last->second.run.gap))
            job.afresh = true;
    }
    if (job.due.empty() && !setup_.is_card) return;

    awaited_ = job.due;
    running_.clear();
    allowed_s_ = allowed_s;
    deadline_s_ = steady_s() + allowed_s;
    const std::string message = encode_message(job);
    if (worker_ && worker_->channel.send(message)) return;
    auto started = WorkerProcess::start([this](Channel& channel) { serve_jobs(channel, setup_); });
    if (!started) return abandon({Missing::failed, "no worker could be started: " + started.error().message});
    worker_ = std::move(*started);
    worker_->channel.send(message);
}

void Unit::receive() {
    const bool alive = worker_->channel.receive();
    while (const auto line = worker_->channel.take_line()) {
        auto reply = decode_reply(*line);
        if (!reply)
            return abandon(
                {Missing::malformed, fmt::format("{} gave an unreadable answer: {}", running_, reply.error().message)});
        if (reply->notes) memory_.notes = std::move(*reply->notes);
        if (!reply->starting.empty()) running_ = reply->starting;
        if (reply->fragment) keep(std::move(*reply->fragment));
        if (reply->done) deadline_s_.reset();
    }
    if (!alive) abandon({Missing::failed, fmt::format("the worker crashed in {}", running_), "run linkhealth doctor"});
}

void Unit::give_up_if_overdue() {
    if (!busy() || steady_s() < *deadline_s_) return;
    abandon({Missing::timed_out,
             fmt::format("{} gave no answer within {:.1f} s", running_.empty() ? "the worker" : running_, allowed_s_)});
}

void Unit::abandon(const Gap& gap) {
    auto unanswered = busy() ? awaited_ : std::vector<std::string>{};
    const bool on_standby =
        busy() && running_ != discovery_step && !running_.empty() && std::ranges::count(unanswered, running_) == 0;
    if (on_standby) unanswered.push_back(running_);
    for (const auto& name : unanswered) {
        keep({{.reader = name,
               .uptime_s = host_uptime_s(setup_.root),
               .duration_s = name == running_ ? allowed_s_ : 0,
               .gap = gap},
              {}});
    }
    worker_.reset();
    deadline_s_.reset();
}

void Unit::keep(Fragment fragment) {
    std::erase(awaited_, fragment.run.reader);
    if (running_ == fragment.run.reader && !fragment.run.gap) running_.clear();
    for (Event& event : fragment.readings.events) events_.emplace_back(fragment.run.uptime_s, std::move(event));
    fragment.readings.events.clear();
    Fragment& kept = memory_.fragments[fragment.run.reader];
    const bool failed = fragment.run.gap && fragment.run.gap->reason >= Missing::denied;
    fragment.run.failures = kept.run.failures + (failed ? 1 : 0);
    fragment.run.card = setup_.is_card ? setup_.unit : "";
    if (setup_.unit == gpu_reader) carry_over_errors(std::move(kept.readings.ports), fragment.readings.ports);
    kept = std::move(fragment);
}

Readings Unit::outline() const {
    const auto discovered = memory_.fragments.find(discovery_step);
    return discovered == memory_.fragments.end() ? Readings{.cards = cards_} : discovered->second.readings;
}

void Unit::take_back_links(Snapshot& snapshot) {
    if (!std::exchange(has_lent_links_, false)) return;
    std::vector<Port>& ports = memory_.fragments[setup_.unit].readings.ports = std::move(snapshot.readings.ports);
    std::erase_if(ports, [](const Port& port) { return port.link.source != gpu_reader; });
    for (Port& port : ports) {
        for_each_group(port, []<class T>(std::string_view, Group<T>& group) {
            if (!group.empty() && group.source != gpu_reader) group = Group<T>{};
        });
    }
}

void Unit::report(Snapshot& snapshot) {
    const Readings devices = outline();
    Readings merged = setup_.is_card ? devices : Readings{};
    const bool skipped = setup_.is_card && !devices.cards.front().skipped.empty();
    for (const ReaderEntry* reader : skipped ? std::vector<const ReaderEntry*>{} : readers()) {
        const auto last = memory_.fragments.find(reader->name);
        const bool has_run = !disabled(*reader) && last != memory_.fragments.end();
        ReaderRun run =
            has_run ? last->second.run
                    : ReaderRun{std::string(reader->name), setup_.is_card ? setup_.unit : "", snapshot.taken->uptime_s};
        if (disabled(*reader)) {
            run.gap = Gap{Missing::disabled, fmt::format("the {} reader is disabled", reader->name),
                          fmt::format("enable the {} reader", reader->name)};
        } else if (!has_run) {
            run.gap = Gap{Missing::not_applicable, "its first reading is under way"};
        }
        has_lent_links_ = has_run && snapshot.resident && setup_.unit == gpu_reader;
        if (has_lent_links_) merged.ports = std::exchange(last->second.readings.ports, {});
        if (has_run) merge(merged, last->second.readings);
        // A reader that never got to look leaves it to us to say which groups that costs.
        if (run.gap && (!has_run || (last->second.readings.cards.empty() && run.gap->reason >= Missing::failed))) {
            Readings declined = devices;
            reader->decline(declined, *run.gap);
            stamp(declined, reader->name, run.uptime_s);
            merge(merged, std::move(declined));
        }
        if (!setup_.is_card) run.reader = setup_.unit;
        snapshot.readers.push_back(std::move(run));
    }
    // A slow reader's last answer may still list a port that has gone since.
    if (setup_.is_card)
        std::erase_if(merged.ports, [&](const Port& port) { return devices.port_like(port) == nullptr; });
    for (auto& [uptime_s, event] : events_) {
        event.age_s += snapshot.taken->uptime_s - uptime_s;
        merged.events.push_back(std::move(event));
    }
    events_.clear();
    if (!setup_.is_card) identify_by_label(merged.ports, snapshot.readings.ports);
    merge(snapshot.readings, std::move(merged));
}

}  // namespace linkhealth
