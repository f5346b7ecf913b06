#pragma once

#include "cli/verbs.hpp"

namespace linkhealth {

int run_fabric(Invocation& invocation);

}  // namespace linkhealth
