#pragma once

#include <optional>
#include <string>
#include <utility>

#include "decode/registers/register.hpp"
#include "host/fwctl.hpp"
#include "readers/reader.hpp"

namespace linkhealth {

// The way to one PCI function's firmware. It finds the function's fwctl node, keeps it open from sweep to sweep, and
// leaves alone what has refused.
class FirmwareChannel {
public:
    explicit FirmwareChannel(std::string address) : address_(std::move(address)) {}

    // Call before a sweep's first question: what failed in the last sweep may work now.
    void begin_sweep() { outage_.reset(); }
    Answer ask(RegisterRequest request, const ReadContext& context);

    // Why the last question went unanswered.
    const Gap& last_gap() const { return last_gap_; }
    // Why no question can be answered in this sweep.
    const std::optional<Gap>& outage() const { return outage_; }
    // Changes when the node is opened anew, as after a firmware update.
    int connection() const { return connection_; }

private:
    Result<FirmwareReply> send(RegisterRequest request, const ReadContext& context);
    Answer unanswered(const Gap& why);

    std::string address_;
    std::optional<Fwctl> node_;
    std::optional<Gap> outage_;
    Gap last_gap_;
    int connection_ = 0;
};

}  // namespace linkhealth
