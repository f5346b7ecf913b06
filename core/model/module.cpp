#include "model/module.hpp"

namespace linkhealth {
namespace {

void drop_empty_range(Reading<double>& low, Reading<double>& high) {
    if (low && high && *low >= *high) low = high = Missing::unsupported;
}

void drop_impossible(SensorValues& sensor, double least, double most) {
    drop_empty_range(sensor.limits.low_alarm, sensor.limits.high_alarm);
    drop_empty_range(sensor.limits.low_warning, sensor.limits.high_warning);
    if (sensor.limits.low_alarm.value_or(least) > most || sensor.limits.high_alarm.value_or(most) < least)
        sensor.limits = {};
    for (auto& value : sensor.values) {
        if (value && (*value < least || *value > most)) value = Missing::malformed;
    }
}

// Without limits, a sensor that shows only its register's zero is not implemented.
void drop_unimplemented(SensorValues& sensor, double zero) {
    const auto blank = [&](const Reading<double>& value) { return value == zero || value == 0.0; };
    if (sensor.limits.empty() && std::ranges::all_of(sensor.values, blank)) sensor = {};
}

}  // namespace

void drop_unmeasured(Module& module) {
    if (!module.present || module.medium == Medium::passive_copper) {
        module.temperature_c = {};
        module.voltage_v = {};
    }
    const bool may_have_light =
        module.medium == Medium::unknown || module.medium == Medium::optical || module.medium == Medium::active_optical;
    if (!module.present || !may_have_light) {
        module.bias_ma = {};
        module.rx_power_dbm = module.tx_power_dbm = {};
    }
    if (module.voltage_v.at(0) == 0.0) {
        // A module that answers has power: its monitors are absent.
        if (module.temperature_c.at(0) == 0.0) module.temperature_c = {};
        module.voltage_v = {};
    }
    drop_impossible(module.temperature_c, -60, 127.5);
    drop_impossible(module.voltage_v, 1, 6.5);  // some mlxlink versions are off by a factor of ten
    drop_impossible(module.bias_ma, 0, 2000);
    drop_impossible(module.rx_power_dbm, -100, 30);
    drop_impossible(module.tx_power_dbm, -100, 30);
    drop_unimplemented(module.temperature_c, 0);
    drop_unimplemented(module.bias_ma, 0);
    drop_unimplemented(module.rx_power_dbm, no_light_dbm);
    drop_unimplemented(module.tx_power_dbm, no_light_dbm);
}

}  // namespace linkhealth
