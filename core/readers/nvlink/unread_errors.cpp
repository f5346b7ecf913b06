#include "readers/nvlink/unread_errors.hpp"

namespace linkhealth {

void mark_errors_unread(Port& port) { port.errors = Gap{Missing::stale}; }

void carry_over_errors(std::vector<Port> earlier, std::vector<Port>& ports) {
    auto next = earlier.begin();
    for (Port& port : ports) {
        if (!port.errors.gap || port.errors.gap->reason != Missing::stale) continue;
        const auto same = std::find_if(next, earlier.end(), [&](const Port& other) {
            return other.number == port.number && other.address == port.address;
        });
        if (same == earlier.end() || !same->errors) {
            port.errors.gap->detail = "the link's bit errors are yet to be read again";
            continue;
        }
        port.errors = std::move(same->errors);
        next = same + 1;
    }
}

}  // namespace linkhealth
