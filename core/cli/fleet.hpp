#pragma once

#include "cli/verbs.hpp"

namespace linkhealth {

int run_fleet(Invocation& invocation);

}  // namespace linkhealth
