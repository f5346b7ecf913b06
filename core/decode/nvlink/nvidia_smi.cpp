#include <deque>

#include "base/text.hpp"
#include "decode/nvlink/link_counters.hpp"
#include "decode/nvlink/listing.hpp"
#include "model/nvlink.hpp"

namespace linkhealth {
namespace {

constexpr std::size_t max_listed_gpus = 256;

struct NumberedText {
    int number;
    std::string_view rest;
};

// "Link 3: rest", wherever it stands in the line: pdsh and loggers put their own text first.
std::optional<NumberedText> after_numbered(std::string_view line, std::string_view lowered, std::string_view word) {
    constexpr std::uint64_t largest_number = 9999;
    for (auto at = lowered.find(word); at != std::string_view::npos; at = lowered.find(word, at + 1)) {
        const std::string_view tail = line.substr(at + word.size());
        const auto colon = tail.substr(0, 16).find(':');
        if (colon == std::string_view::npos || (at > 0 && lowered[at - 1] >= 'a' && lowered[at - 1] <= 'z')) continue;
        const auto number = parse_unsigned(trim(tail.substr(0, colon)));
        if (number && *number <= largest_number)
            return NumberedText{static_cast<int>(*number), trim(tail.substr(colon + 1))};
    }
    return std::nullopt;
}

struct ListedGpu {
    Gpu gpu;
    std::string name, lost_address;
    std::map<int, Port> links;
    int states = 0, headers = 0;
};

class SmiListing {
public:
    void take(std::string_view line) {
        const std::string lowered = lower_case(line);
        // pdsh and clush put "host: " in front, and mix the hosts' lines.
        const auto first_word = line.substr(0, line.find_first_of(" \t"));
        if (const auto host = current_of_host_.find(first_word); host != current_of_host_.end())
            current_ = host->second;
        if (contains(lowered, "unable to determine the device handle")) return take_lost_gpu(lowered);
        if (const auto gpu = after_numbered(line, lowered, "gpu"); gpu && contains(lowered, "(uuid")) {
            take_gpu(*gpu);
            if (first_word.ends_with(':')) current_of_host_[std::string(first_word)] = current_;
            return;
        }
        if (contains(lowered, "nvidia-smi has failed") || contains(lowered, "failed to initialize nvml"))
            return flag(line, "reports a failure");
        if (current_ != nullptr && (lowered.starts_with("link ") || contains(lowered, "support nvlink")))
            speaks_of_links_ = true;
        if (const auto link = after_numbered(line, lowered, "link")) return take_link(*link, line);
        if (!contains(lowered, "link") || current_ == nullptr) return;
        if (contains(lowered, "all links are inactive")) {
            current_->gpu.all_links_inactive = recognised_ = true;
        } else if (contains(lowered, "nvml:")) {
            recognised_ = true;
            flag(line, "reports a failure");
        }
    }

    std::optional<NvlinkListing> finish(std::string_view prefix) {
        if (!recognised_ && speaks_of_links_)
            return NvlinkListing{{}, "it has no link state or error counter, as nvidia-smi nvlink -s and -e give"};
        if (!recognised_) return std::nullopt;
        Readings readings;
        ByName<int> namesakes;
        for (ListedGpu& listed : gpus_) {
            check_whole(listed);
            std::string address = listed.gpu.lost ? fmt::format("{}:{}", prefix, listed.lost_address)
                                                  : fmt::format("{}:gpu{}", prefix, *listed.gpu.index);
            if (const int seen = ++namesakes[address]; seen > 1) address += fmt::format("#{}", seen);
            add_gpu(listed, address, readings);
        }
        return NvlinkListing{std::move(readings), flaw_};
    }

private:
    void flag(std::string_view line, std::string_view what) {
        if (flaw_.empty()) flaw_ = fmt::format("\"{}\" {}", shortened(printable(line), 80), what);
    }

    ListedGpu* another_gpu() {
        if (gpus_.size() < max_listed_gpus) return &gpus_.emplace_back();
        flaw_ = fmt::format("more GPUs than the limit of {}", max_listed_gpus);
        return nullptr;
    }

    void take_lost_gpu(std::string_view lowered) {
        recognised_ = true;
        current_ = nullptr;
        const auto parts = words(after(after(lowered, "device handle"), "gpu"));
        const std::string address =
            parts.empty() ? "gpu" : shortened(printable(parts[0].substr(0, parts[0].rfind(':'))), 20);
        if (std::ranges::count(gpus_, address, &ListedGpu::lost_address) > 0) return;
        if (ListedGpu* lost = another_gpu()) *lost = {.gpu = {.lost = true}, .lost_address = address};
    }

    void take_gpu(const NumberedText& header) {
        const auto bracket = header.rest.rfind('(');
        const std::string uuid = printable(trim(before(after(header.rest.substr(bracket + 1), ":"), ")")));
        const auto known = std::ranges::find_if(gpus_, [&](const ListedGpu& listed) {
            return listed.gpu.index == header.number && listed.gpu.uuid == uuid;
        });
        current_ = known == gpus_.end() ? another_gpu() : &*known;
        if (current_ == nullptr) return;
        ++current_->headers;
        current_->gpu.index = header.number;
        current_->gpu.uuid = uuid;
        current_->name = shortened(printable(trim(header.rest.substr(0, bracket))), 96);
    }

    void take_link(const NumberedText& link, std::string_view line) {
        const bool is_state = !contains(link.rest, ":");
        const LinkCounter* counter = is_state ? nullptr : find_link_counter(printed_key(before(link.rest, ":")));
        if (!is_state && counter == nullptr) return;  // of another subcommand, or a counter that is not used
        const std::string value = lower_case(trim(is_state ? link.rest : after(link.rest, ":")));
        if (current_ == nullptr) {
            if (counter == nullptr && !value.ends_with("gb/s") && value != "<inactive>") return;
            recognised_ = true;
            return flag(line, "has no GPU line above it");
        }
        recognised_ = true;
        if (link.number >= max_nvlinks) return flag(line, fmt::format("is past the limit of {} links", max_nvlinks));
        if (value == "n/a" || contains(value, "not supported")) return;
        Port& port = current_->links.try_emplace(link.number, Port{.kind = DeviceKind::gpu}).first->second;
        if (!(is_state ? take_state(port, value) : put_link_text(port, *counter, value))) flag(line, "cannot be read");
    }

    bool take_state(Port& port, std::string_view value) {
        Link link{.protocol = Protocol::nvlink, .state = LinkState::up};
        const auto gigabytes = value.ends_with("gb/s") ? parse_double(trim(before(value, "gb/s"))) : std::nullopt;
        if (gigabytes > 0) {
            link.speed_gbps = nominal_nvlink_gbps(*gigabytes);
        } else if (gigabytes == 0 || printed_key(value) == "inactive") {
            link.state = LinkState::down;
        } else if (contains(value, "sleep")) {
            link.state = LinkState::asleep;
        } else {
            return false;
        }
        current_->states += port.link ? 0 : 1;
        port.link = std::move(link);
        return true;
    }

    // A short list means missing links only where the output goes on and shows a fuller one. A GPU that is named less
    // often than that one, as by -L before -i, may not have been asked.
    void check_whole(ListedGpu& listed) {
        if (listed.gpu.lost || listed.gpu.all_links_inactive) return;
        const int expected = gpu_board(listed.name).links;
        const auto is_full = [&](const ListedGpu& other) {
            return other.name == listed.name && other.states >= expected &&
                   (listed.states > 0 || listed.headers >= other.headers);
        };
        const bool shows_states = std::ranges::any_of(gpus_, &ListedGpu::states);
        if (shows_states &&
            (listed.states >= expected || (&listed != &gpus_.back() && std::ranges::any_of(gpus_, is_full)))) {
            listed.gpu.link_count = listed.states;
        } else if (flaw_.empty() && expected > 0 && (shows_states || listed.links.empty())) {
            flaw_ = fmt::format("the output is cut short: it shows {} of GPU {}'s {} links", listed.states,
                                *listed.gpu.index, expected);
        }
    }

    static void add_gpu(ListedGpu& listed, const std::string& address, Readings& readings) {
        Card& card = readings.cards.emplace_back(
            Card{.kind = DeviceKind::gpu, .address = address, .vendor_id = nvidia_vendor_id});
        card.identity = CardIdentity{.name = listed.name};
        if (listed.gpu.lost || listed.gpu.all_links_inactive || listed.gpu.link_count || !listed.links.empty())
            card.gpu = listed.gpu;
        const bool all_must_be_up = gpu_board(listed.name).links > 0;
        for (auto& [number, port] : listed.links) {
            complete_link_counters(port);
            port.number = number;
            port.label = fmt::format("{}:{}", address, number);
            port.card = address;
            port.protocol = Protocol::nvlink;
            port.saved = all_must_be_up || !port.combined_link().is_down();
            readings.ports.push_back(std::move(port));
        }
    }

    std::deque<ListedGpu> gpus_;
    ListedGpu* current_ = nullptr;
    ByName<ListedGpu*> current_of_host_;
    bool recognised_ = false, speaks_of_links_ = false;
    std::string flaw_;
};

}  // namespace

std::optional<NvlinkListing> decode_nvidia_smi(std::string_view text, std::string_view prefix) {
    SmiListing listing;
    for (const auto line : lines(text)) listing.take(line);
    return listing.finish(prefix);
}

}  // namespace linkhealth
