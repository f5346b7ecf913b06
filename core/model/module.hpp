#pragma once

#include <string>

#include "model/sensor.hpp"

namespace linkhealth {

// A DAC; an ACC; a retimed AEC; an AOC; a transceiver with a separable fibre; twisted pair.
LH_ENUM(Medium, unknown, passive_copper, active_copper, active_electrical, active_optical, optical, twisted_pair)

// A transceiver or cable end. A quantity that it does not measure has no values.
struct Module {
    bool present = true;
    std::string form;  // QSFP28, OSFP...
    Medium medium = Medium::unknown;
    std::string vendor, part_number, serial, revision, firmware;
    std::string compliance;  // the standards that it claims, as in "100GBASE-SR4 or 25GBASE-SR"
    Reading<double> length_m;
    Reading<double> wavelength_nm;
    std::string fault;  // what the module itself reports as broken
    Sensor<Celsius> temperature_c;
    Sensor<Volts> voltage_v;
    Sensor<Milliamps> bias_ma;
    Sensor<Dbm> rx_power_dbm, tx_power_dbm;
    LH_FIELDS(present, form, medium, vendor, part_number, serial, revision, firmware, compliance, length_m,
              wavelength_nm, fault, temperature_c, voltage_v, bias_ma, rx_power_dbm, tx_power_dbm)
};

// Drops what only looks like a reading: zeros from a module without monitors, optical values on copper, empty limit
// ranges, impossible values. Every decoder ends with this, so that all sources agree.
void drop_unmeasured(Module& module);

}  // namespace linkhealth
