#pragma once

#include <string>

// SFF-8024's codes for the standards that a module claims, spelled as mlxlink does, so that rules read both alike.
// A code that is not listed gives no text.
namespace linkhealth {

// `basic` is the module's byte of Ethernet bits, and `extended` its extended compliance code.
std::string sfp_compliance(unsigned basic, unsigned extended);
std::string qsfp_compliance(unsigned basic, unsigned extended);

enum class CmisFibre { none, multimode, single_mode };
std::string cmis_compliance(unsigned host_code, unsigned media_code, CmisFibre fibre);

}  // namespace linkhealth
