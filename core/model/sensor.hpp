#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/reading.hpp"

namespace linkhealth {

// What a device says of its own safe range.
struct SensorLimits {
    Reading<double> low_alarm, low_warning, high_warning, high_alarm;
    LH_FIELDS(low_alarm, low_warning, high_warning, high_alarm)
    bool empty() const { return !low_alarm && !low_warning && !high_warning && !high_alarm; }
};

struct Celsius {
    static constexpr std::string_view symbol = "C";
};
struct Volts {
    static constexpr std::string_view symbol = "V";
};
struct Milliamps {
    static constexpr std::string_view symbol = "mA";
};
struct Dbm {
    static constexpr std::string_view symbol = "dBm";
};

// One quantity: a value for each lane, or a single one for the whole device.
struct SensorValues {
    std::vector<Reading<double>> values;
    SensorLimits limits;
    double resolution = 0;  // the step of the values and limits, where it is coarse enough to matter
    LH_FIELDS(values, limits, resolution)

    bool empty() const { return values.empty(); }
    bool measured() const {
        return std::ranges::any_of(values, [](const auto& value) { return bool(value); });
    }
    Reading<double> at(std::size_t lane) const { return lane < values.size() ? values[lane] : Missing::unsupported; }
};

template <class Unit>
struct Sensor : SensorValues {
    static constexpr std::string_view unit = Unit::symbol;
};

// Zero power is minus infinity in dBm, which no time-series database stores. 0.1 uW is the modules' own last step.
inline constexpr double no_light_dbm = -40;

inline double dbm_from_milliwatts(double milliwatts) {
    return milliwatts > 0 ? std::max(no_light_dbm, 10 * std::log10(milliwatts)) : no_light_dbm;
}

}  // namespace linkhealth
