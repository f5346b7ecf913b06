#pragma once

#include "cli/verbs.hpp"

namespace linkhealth {

int run_accept(Invocation& invocation);
int run_explain(Invocation& invocation);
int run_compare(Invocation& invocation);
int run_capture(Invocation& invocation);

}  // namespace linkhealth
