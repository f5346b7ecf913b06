#include "readers/reader_table.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/reader_names.hpp"
#include "readers/eeprom_reader.hpp"
#include "readers/ethtool_reader.hpp"
#include "readers/fabric/fabric_reader.hpp"
#include "readers/fabric_manager_reader.hpp"
#include "readers/kmsg_reader.hpp"
#include "readers/mlxlink_reader.hpp"
#include "readers/nvlink/nvlink_readers.hpp"
#include "readers/register_reader.hpp"
#include "readers/scheduler_reader.hpp"
#include "readers/site/site_reader.hpp"
#include "readers/sysfs_reader.hpp"

namespace linkhealth {

std::span<const ReaderEntry> reader_table() {
    // clang-format off
    static constexpr auto table = std::to_array<ReaderEntry>({
        {"sysfs", Reach::card, Pace::cheap, "link counters pcie aer", make_sysfs_reader},
        {"hwmon", Reach::card, Pace::cheap, "temperatures", make_hwmon_reader},
        {"eeprom", Reach::card, Pace::slow, "module", make_eeprom_reader},
        {"registers", Reach::card, Pace::cheap, "phy module errors", make_register_reader},
        {"ethtool", Reach::card, Pace::cheap, "flow", make_ethtool_reader},
        {"mlxlink", Reach::card, Pace::slow, "phy module errors", make_mlxlink_reader},
        {"kmsg", Reach::host, Pace::cheap, "", make_kmsg_reader},
        {"fabric_manager", Reach::host, Pace::cheap, "", make_fabric_manager_reader},
        {"fabric", Reach::host, Pace::fabric, "fabric", make_fabric_reader, fabric_reader_wanted},
        {"nvml", Reach::host, Pace::cheap, "gpu", make_nvml_reader, nvml_reader_wanted},
        {"nvswitch", Reach::host, Pace::slow, "", make_nvswitch_reader, nvswitch_reader_wanted},
        {"scheduler", Reach::host, Pace::slow, "node", make_scheduler_reader, scheduler_reader_wanted},
        {"site", Reach::host, Pace::cheap, "", make_site_reader, site_reader_wanted},
    });
    // clang-format on
    static_assert(std::ranges::equal(table, reader_names, {}, &ReaderEntry::name));
    return table;
}

double ReaderEntry::interval_s(const ReaderSettings& settings) const {
    if (pace == Pace::cheap) return settings.interval_s;
    return pace == Pace::slow ? settings.slow_interval_s : settings.fabric_interval_s;
}

void ReaderEntry::decline(Readings& readings, const Gap& gap) const {
    const auto names = words(groups);
    const auto mark = [&](std::string_view group_name, auto& group) {
        if (std::ranges::find(names, group_name) != names.end()) group = gap;
    };
    for_each_group(readings, mark);
    for (Card& card : readings.cards) {
        if (card.kind == (reach == Reach::card ? DeviceKind::nic : DeviceKind::gpu)) for_each_group(card, mark);
    }
    for (Port& port : readings.ports) for_each_group(port, mark);
}

}  // namespace linkhealth
