#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/module.hpp"

// The code tables of SFF-8024, which all three memory maps share.
namespace linkhealth::eeprom {

namespace connector {
inline constexpr unsigned optical_pigtail = 0x0b;
inline constexpr unsigned copper_pigtail = 0x21;
inline constexpr unsigned rj45 = 0x22;
inline constexpr unsigned not_separable = 0x23;
}  // namespace connector

struct Code {
    unsigned value = 0;
    std::string_view name;
    Medium medium = Medium::unknown;  // where the code implies one
};

// Each gives a code without a name for a value that it does not know.
Code find_code(std::span<const Code> table, unsigned value);
Code extended_compliance(unsigned value);
Code multimode_interface(unsigned value);
Code single_mode_interface(unsigned value);
Code copper_host_interface(unsigned value);

// Adds a standard to the module's list, once.
void claim(Module& module, std::string_view standard);
// For a table whose values are bit masks.
void claim_bits(Module& module, std::span<const Code> table, unsigned bits);

// Six bits of length under two of multiplier. Zero is unstated.
Reading<double> scaled_length_m(unsigned byte);
// Nothing for what cannot be a laser's wavelength: cables keep other things in that field.
Reading<double> laser_wavelength_nm(double nanometres);

}  // namespace linkhealth::eeprom
