#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/counters.hpp"
#include "model/device_kind.hpp"
#include "model/gpu.hpp"
#include "model/group.hpp"
#include "model/pcie.hpp"
#include "model/sensor.hpp"

namespace linkhealth {

inline constexpr int mellanox_vendor_id = 0x15b3;
inline constexpr int nvidia_vendor_id = 0x10de;

struct CardIdentity {
    std::string name, part_number, serial, psid, firmware;
    std::string system_guid;  // shared by the halves of a Socket Direct card
    LH_FIELDS(name, part_number, serial, psid, firmware, system_guid)
};

struct CageTemperature {
    std::string function;  // the PCI function whose port uses the cage
    int cage = 0;
    Sensor<Celsius> temperature_c;
    LH_FIELDS(function, cage, temperature_c)
};

struct Temperatures {
    Sensor<Celsius> chip_c;
    std::vector<CageTemperature> cages;
    LH_FIELDS(chip_c, cages)
};

// The PCI functions that share a bus and device number, and so one PCIe link and one firmware.
struct Card {
    DeviceKind kind = DeviceKind::nic;
    std::string address;  // of its first function; the file's name for saved output
    std::vector<std::string> functions;
    int vendor_id = 0, device_id = 0;
    std::string driver;
    std::string skipped;  // why this card is left alone, if it is

    Group<CardIdentity> identity;
    Group<Pcie> pcie;
    Group<Counters> aer;          // of the card and of every bridge above it
    Group<Counters> pcie_errors;  // as the card's firmware counts them
    Group<Temperatures> temperatures;
    Group<Gpu> gpu;
    Reading<double> gone_s;  // how long it has been absent; set by the history
    LH_FIELDS(kind, address, functions, vendor_id, device_id, driver, skipped, identity, pcie, aer, pcie_errors,
              temperatures, gpu, gone_s)
};

// "0000:41:00" for "0000:41:00.1": what the functions of one card share.
inline std::string_view pci_slot(std::string_view address) { return address.substr(0, address.rfind('.')); }

}  // namespace linkhealth
