#include "decode/log/nvidia_messages.hpp"

#include "base/text.hpp"
#include "decode/log/take.hpp"
#include "model/event_kinds.hpp"

// The shapes are those of NVIDIA's open-gpu-kernel-modules (kernel_rc.c, common_nvswitch.h) and its Xid catalog.
namespace linkhealth {
namespace {

// "(PCI:0000:91:00 GPU-I:01): 79, ". Gives the number, and leaves the text.
std::optional<int> take_error_head(std::string_view& text, Sighting& seen) {
    take(text, "PCI:");
    seen.address = take_pci_address(text);
    if (!take_through(text, "):")) return std::nullopt;
    take_blanks(text);
    const auto code = take_number(text);
    take(text, ",");
    take_blanks(text);
    seen.with(event_detail::code, code);
    return code;
}

// "UNIT [SECURE] Fatal XC0 i0 Link 08 (intrInfo errorStatus ...)", for Xid 144 to 150.
void decode_nvlink5_error(std::string_view text, Sighting& seen) {
    const auto unit = take_word(text);
    seen.with(event_detail::unit, unit);
    std::string_view severity;
    while (!text.empty() && !text.starts_with('(')) {
        const auto word = take_word(text);
        if (word == "Fatal") severity = event_severity::fatal;
        if (word == "Nonfatal" || word == "Non-fatal") severity = event_severity::nonfatal;
        if (word == "Link") seen.index = take_number(text);  // -1 is no single link
        take_blanks(text);
    }
    if (!severity.empty()) seen.with(event_detail::severity, severity);
    take(text, "(");
    const auto interrupt = take_hex(text);
    take_blanks(text);
    seen.with(event_detail::status, take_hex(text));
    // R575 moved the unit, link and severity bits, so those come from the words. The reason stayed in bits 25:20.
    if (interrupt && contains(unit, "NETIR_LINK_")) seen.with(event_detail::subcode, *interrupt >> 20 & 0x3f);
}

// "NVLink: fatal error detected on link 0(0x0, 0x0, ...)"
void decode_xid74(std::string_view text, Sighting& seen) {
    if (!take_through(text, "on link ")) return;
    seen.index = take_number(text);
    if (!take_through(text, "(")) return;
    const auto first = take_hex(text);
    // Only the first register's bits are documented, so it speaks for the error only where the others are clear.
    while (take(text, ", ")) {
        if (take_hex(text) != 0) return;
    }
    seen.with(event_detail::status, first);
}

void decode_xid(std::string_view text, const SightingSink& sink) {
    Sighting seen{.kind = event_kind::xid};
    const auto code = take_error_head(text, seen);
    if (!code) return;
    if (text.starts_with("pid=")) take_through(text, ", ");
    if (text.starts_with("name=")) take_through(text, ", ");
    seen.text = text;
    if (*code >= 144 && *code <= 150) {
        decode_nvlink5_error(text, seen);
    } else if (*code == 74) {
        decode_xid74(text, seen);
    } else if (*code == 154) {
        seen.with(event_detail::action, before(after(after(text, " to "), "("), ")"));
    } else if (*code == 136 || *code == 137 || *code == 155) {
        seen.index = number_after(lower_case(text), " link ");
    }
    sink(seen);
}

void decode_sxid(std::string_view text, const SightingSink& sink) {
    Sighting seen{.kind = event_kind::sxid};
    if (!take_error_head(text, seen)) return;
    seen.text = text;
    if (take(text, "Fatal, ")) {
        seen.with(event_detail::severity, event_severity::fatal);
    } else if (take(text, "Non-fatal, ")) {
        seen.with(event_detail::severity, event_severity::nonfatal);
    } else if (take(text, "Correctable, ")) {
        seen.with(event_detail::severity, event_severity::correctable);
    } else {
        return;  // "Severity" and "Data" lines repeat the number
    }
    if (take(text, "Link ")) seen.index = take_number(text);
    sink(seen);
}

}  // namespace

bool is_nvidia_message(std::string_view message) {
    return message.starts_with("NVRM: ") ||
           (take(message, "nvidia-nvswitch") &&
            (message.starts_with(':') || (take_number(message) && take(message, ":"))));
}

void NvidiaDecoder::decode(std::string_view message, const SightingSink& sink) {
    if (!take(message, "NVRM: ")) {
        if (take_through(message, "SXid (")) decode_sxid(message, sink);
        return;
    }
    auto text = message;
    if (take_through(text, "Xid (")) return decode_xid(text, sink);
    if (contains(text, "postRxDetLinkMask failed")) {
        Sighting seen{.kind = event_kind::link_detection_failed, .text = text};
        return sink(seen);
    }
    if (take(text, "The NVIDIA GPU ") || take(text, "GPU at ") || take(text, "GPU ")) {
        take(text, "PCI:");
        gpu_named_ = take_pci_address(text);
    }
    if (contains(text, "fallen off the bus")) {
        Sighting seen{.kind = event_kind::gpu_off_bus,
                      .address = std::exchange(gpu_named_, ""),
                      .text = "GPU has fallen off the bus."};
        sink(seen);
    }
}

}  // namespace linkhealth
