#pragma once

#include "cli/verbs.hpp"
#include "sampler/orders.hpp"

namespace linkhealth {

// Records an order about the ports that `match` names, and sweeps so that it shows at once. It refuses a name that
// the host does not know, since a typo would otherwise look like success. Gives the exit code.
int give_order(const Sources& sources, const std::string& match, const std::function<void(Orders&)>& change,
               std::string_view done);

}  // namespace linkhealth
