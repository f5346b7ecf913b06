#pragma once

#include "model/card.hpp"
#include "model/port.hpp"

namespace linkhealth {

// The module's own reading, else its cage's. `card` may be null.
inline Reading<double> module_temperature_of(const Port& port, const Card* card) {
    if (port.module && port.module->temperature_c.measured()) return port.module->temperature_c.at(0);
    if (card == nullptr || !card->temperatures) return Missing::unsupported;
    const auto cage = std::ranges::find(card->temperatures->cages, port.address, &CageTemperature::function);
    return cage == card->temperatures->cages.end() ? Missing::unsupported : cage->temperature_c.at(0);
}

}  // namespace linkhealth
