#include "host/files.hpp"
#include "readers/nvlink/nvlink_readers.hpp"
#include "readers/nvlink/open_gpu.hpp"

namespace linkhealth {
namespace {

bool has_nvidia_driver(const Card& card) { return card.kind == DeviceKind::gpu && card.driver == "nvidia"; }
// Not one that is given to a guest, or to nouveau.
bool may_be_in_nvml(const Card& card) {
    return has_nvidia_driver(card) || (card.kind == DeviceKind::gpu && card.driver.empty());
}

// Asked by root, NVML would load the driver that somebody has just unloaded.
bool driver_is_out(const Readings& found, const ReadContext& context) {
    if (std::ranges::any_of(found.cards, has_nvidia_driver)) return false;
    return std::ranges::none_of(found.cards, may_be_in_nvml) ||
           (path_exists(context.root + "/sys/module") && !path_exists(context.root + "/sys/module/nvidia"));
}

class NvmlReader : public Reader {
public:
    std::optional<Gap> read(Readings& found, const ReadContext& context) override {
        std::optional<Gap> gap = open(found, context);
        found.ports.reserve(last_link_count_);
        int position = 0;
        bool all_answered = true;
        for (Card& card : found.cards) {
            if (card.kind != DeviceKind::gpu) continue;
            if (!may_be_in_nvml(card)) {
                card.gpu = Gap{Missing::not_applicable, "its driver is " + card.driver};
            } else if (gap) {
                card.gpu = *gap;
            } else {
                all_answered = read_gpu(card, position++, found.ports, context) && all_answered;
            }
        }
        last_link_count_ = found.ports.size();
        // NVML lists the GPUs as it starts, so only a new start finds one that has come back.
        if (gap || !all_answered) close();
        return gap;
    }

private:
    std::optional<Gap> open(const Readings& found, const ReadContext& context) {
        if (driver_is_out(found, context)) return Gap{Missing::not_applicable, "no GPU has the NVIDIA driver"};
        if (library_) return std::nullopt;
        auto object = SharedObject::load(context.settings.nvml);
        if (!object) {
            const bool needed = std::ranges::any_of(found.cards, has_nvidia_driver);
            return Gap{needed ? Missing::unsupported : Missing::not_applicable, object.error().message,
                       "install the NVIDIA driver's libnvidia-ml"};
        }
        nvml::Library library(std::move(*object));
        if (const auto status = library.initialise(); status != nvml::Status::success) {
            Gap gap = nvml_gap(library, status, "NVML does not start");
            if (status == nvml::Status::driver_not_loaded && std::ranges::none_of(found.cards, has_nvidia_driver))
                return Gap{Missing::not_applicable, std::move(gap.detail)};
            return gap;
        }
        library_ = std::move(library);
        return std::nullopt;
    }

    void close() {
        gpus_.clear();
        if (library_) library_->shut_down();
        library_.reset();
    }

    nvml::Status open_gpu(const std::string& address, int position) {
        if (gpus_.contains(address)) return nvml::Status::success;
        const auto device = library_->device_at(address);
        if (!device) return device.error();
        gpus_.try_emplace(address, *library_, *device, position);
        return nvml::Status::success;
    }

    bool read_gpu(Card& card, int position, std::vector<Port>& ports, const ReadContext& context) {
        using nvml::Status;
        const auto first_link = std::ssize(ports);
        Status status = open_gpu(card.address, position);
        if (status == Status::success) status = gpus_.at(card.address).read(card, ports, context);
        if (status == Status::success)
            return std::all_of(ports.begin() + first_link, ports.end(),
                               [](const Port& port) { return bool(port.link); });

        if ((status == Status::not_found || status == Status::driver_not_loaded) && !has_nvidia_driver(card)) {
            card.gpu = Gap{Missing::not_applicable, "it has no driver"};
            return true;
        }
        if (status == Status::gpu_is_lost || status == Status::not_found) {
            card.gpu = Gpu{.lost = true};
        } else {
            card.gpu = nvml_gap(*library_, status, "the GPU cannot be read");
        }
        return false;
    }

    std::optional<nvml::Library> library_;
    ByName<OpenGpu> gpus_;
    std::size_t last_link_count_ = 0;
};

}  // namespace

std::unique_ptr<Reader> make_nvml_reader() { return std::make_unique<NvmlReader>(); }

bool nvml_reader_wanted(const ReaderSettings& /*settings*/, const std::vector<Card>& cards) {
    return std::ranges::count(cards, DeviceKind::gpu, &Card::kind) > 0;
}

}  // namespace linkhealth
