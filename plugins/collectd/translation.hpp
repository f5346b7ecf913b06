#pragma once

#include "collectd/daemon.hpp"
#include "report/observer.hpp"

namespace linkhealth::collectd {

std::vector<Value> values_of(const Report& report);
// For a finding that appeared or changed or, with state OK, cleared.
Notification notification_of(const Finding& finding);

}  // namespace linkhealth::collectd
