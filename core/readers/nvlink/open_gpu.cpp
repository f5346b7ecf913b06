#include "readers/nvlink/open_gpu.hpp"

#include "base/text.hpp"
#include "decode/nvlink/fabric_health.hpp"
#include "model/nvlink.hpp"
#include "readers/nvlink/seen_drops.hpp"
#include "readers/nvlink/unread_errors.hpp"
#include "readers/sysfs_reader.hpp"

namespace linkhealth {
namespace {

Reading<int> pcie_figure(const nvml::Answer<unsigned>& answer) {
    constexpr unsigned widest = 32;
    if (!answer || *answer == 0 || *answer > widest) return Missing::unsupported;
    return static_cast<int>(*answer);
}

int widest_since_boot(const Card& card, int width, const ReadContext& context) {
    std::string& note = context.notes["PCIe width of " + card.address];
    const int widest = std::max(width, static_cast<int>(parse_unsigned(note).value_or(0)));
    note = std::to_string(widest);
    return widest;
}

}  // namespace

OpenGpu::OpenGpu(nvml::Library& library, nvml::Device device, int position)
    : library_(library),
      device_(device),
      index_(static_cast<int>(library.index(device).value_or(position))),
      uuid_(library.uuid(device)),
      identity_{.name = library.name(device), .serial = library.serial(device), .firmware = library.firmware(device)},
      best_pcie_{pcie_figure(library.best_pcie_generation(device)), pcie_figure(library.best_pcie_width(device))},
      links_(library, device) {}

nvml::Status OpenGpu::read(Card& card, std::vector<Port>& ports, const ReadContext& context) {
    card.identity = identity_;
    auto links = read_links(context);
    if (!links) return links.error();
    const auto mig = library_.mig_enabled(device_);
    count_seen_drops(*links, card.address, mig.value_or(false), context);
    for (Port& port : *links) {
        port.address = port.card = card.address;
        port.label = fmt::format("gpu{}:{}", index_, port.number);
        port.protocol = Protocol::nvlink;
        if (port.errors && !links_.has_read_bit_errors()) mark_errors_unread(port);
        ports.push_back(std::move(port));
    }

    Gpu gpu{.index = index_, .uuid = uuid_, .busy = read_busy(), .link_count = static_cast<int>(links->size())};
    gpu.all_links_inactive = links->empty() && links_.can_ask_states();
    if (mig) gpu.mig = *mig;
    read_fabric(gpu);
    std::array<nvml::FieldValue, 2> fields{{{nvml::field::recovery_action}, {nvml::field::pcie_replays}}};
    library_.read_fields(device_, fields);
    const auto& [action, replays] = fields;
    gpu.recovery_action = recovery_action_text(nvml::count_of(action.status, action.type, action.value).value_or(0));
    if (const auto count = nvml::count_of(replays.status, replays.type, replays.value)) {
        card.pcie_errors = Counters{};
        card.pcie_errors->set(counter::pcie_replays, *count);
    }
    card.gpu = std::move(gpu);
    read_pcie(card, context);
    return nvml::Status::success;
}

// Bit errors are three quarters of what a link is asked, and their windows move by the minute. GPUs take turns.
nvml::Answer<std::vector<Port>> OpenGpu::read_links(const ReadContext& context) {
    constexpr int turns = 8;
    const bool due = context.uptime_s >= bit_errors_due_s_.value_or(0);
    const double share = bit_errors_due_s_ ? 1 : 1 - static_cast<double>(index_ % turns) / turns;
    if (due) bit_errors_due_s_ = context.uptime_s + share * due_after_s(context.settings.slow_interval_s);
    return links_.read(due || context.afresh);
}

void OpenGpu::read_fabric(Gpu& gpu) {
    const auto fabric = library_.fabric(device_);
    if (!fabric) {
        if (!nvml::is_absent(fabric.error()))
            gpu.fabric_state = fabric.error() == nvml::Status::no_permission ? Missing::denied : Missing::failed;
        return;
    }
    gpu.fabric_state = decode_fabric_state(fabric->registration.state);
    if (gpu.fabric_state != FabricState::completed) return;
    if (fabric->registration.status != nvml::Status::success)
        gpu.fabric_failure = library_.explain(fabric->registration.status);
    decode_fabric_health(fabric->health_mask, fabric->health_summary, gpu);
}

// Light work can run in a power-saving state, with the PCIe link slowed down. Both limits are our judgement.
Reading<bool> OpenGpu::read_busy() {
    constexpr unsigned least_percent = 20, slowest_working_state = 2;
    const auto load = library_.utilization(device_);
    const auto state = library_.performance_state(device_);
    if (!load && !state) return Missing::unsupported;
    return (!load || load->gpu_percent >= least_percent) && state.value_or(0) <= slowest_working_state;
}

void OpenGpu::read_pcie(Card& card, const ReadContext& context) {
    const PcieMode trained{pcie_figure(library_.pcie_generation(device_)), pcie_figure(library_.pcie_width(device_))};
    // The path takes dozens of reads. With NVML watching the GPU's own link, the rest can wait.
    const bool own_link_as_before = trained.generation && trained.width && path_.pcie &&
                                    path_.pcie->hops.front().trained.generation == trained.generation &&
                                    path_.pcie->hops.front().trained.width == trained.width;
    if (!own_link_as_before || !path_read_s_ || context.uptime_s - *path_read_s_ >= context.settings.slow_interval_s) {
        path_.address = card.address;
        read_pcie_path(path_, context);
        path_read_s_ = context.uptime_s;
    }
    card.aer = path_.aer;
    card.pcie = path_.pcie;
    if (!card.pcie && trained.empty()) return;
    if (!card.pcie) card.pcie = Pcie{{PcieHop{.device = card.address}}};

    PcieHop& own = card.pcie->hops.front();
    own.trained = {trained.generation.or_else(own.trained.generation), trained.width.or_else(own.trained.width)};
    own.device_best.generation = best_pcie_.generation.or_else(own.device_best.generation);
    // A guest cannot see the slot, and clouds give small GPUs eight lanes by design. A GPU with NVLinks gets all.
    if (card.gpu->link_count.value_or(0) > 0) own.device_best.width = own.device_best.width.or_else(best_pcie_.width);
    if (!own.device_best.width && own.trained.width)
        own.device_best.width = widest_since_boot(card, *own.trained.width, context);
}

}  // namespace linkhealth
