#include "decode/registers/compliance_codes.hpp"

#include <array>
#include <span>
#include <string_view>

namespace linkhealth {
namespace {

struct NamedCode {
    unsigned code;
    std::string_view name;
};

constexpr auto sfp_ethernet_bits = std::to_array<NamedCode>(
    {{0x10, "10G Base-SR"}, {0x20, "10G Base-LR"}, {0x40, "10G Base-LRM"}, {0x80, "10G Base-ER"}});

constexpr auto qsfp_ethernet_bits = std::to_array<NamedCode>({{0x01, "40G Active Cable (XLPPI)"},
                                                              {0x02, "40GBASE-LR4"},
                                                              {0x04, "40GBASE-SR4"},
                                                              {0x08, "40GBASE-CR4"},
                                                              {0x10, "10GBASE-SR"},
                                                              {0x20, "10GBASE-LR"},
                                                              {0x40, "10GBASE-LRM"}});

constexpr auto extended_codes = std::to_array<NamedCode>({{0x01, "100G AOC or 25GAUI C2M AOC with FEC"},
                                                          {0x02, "100GBASE-SR4 or 25GBASE-SR"},
                                                          {0x03, "100GBASE-LR4 or 25GBASE-LR"},
                                                          {0x04, "100GBASE-ER4 or 25GBASE-ER"},
                                                          {0x05, "100GBASE-SR10"},
                                                          {0x06, "100G CWDM4"},
                                                          {0x07, "100G PSM4"},
                                                          {0x08, "100G ACC or 25GAUI C2M ACC with FEC"},
                                                          {0x0b, "100GBASE-CR4, 25GBASE-CR CA-25G-L or 50GBASE-CR2"},
                                                          {0x0c, "25GBASE-CR CA-25G-S or 50GBASE-CR2"},
                                                          {0x0d, "25GBASE-CR CA-25G-N or 50GBASE-CR2"},
                                                          {0x10, "40GBASE-ER4"},
                                                          {0x11, "4 x 10GBASE-SR"},
                                                          {0x12, "40G PSM4"},
                                                          {0x16, "10GBASE-T"},
                                                          {0x17, "100G CLR4"},
                                                          {0x18, "100G AOC or 25GAUI C2M AOC. No FEC"},
                                                          {0x19, "100G ACC or 25GAUI C2M ACC. No FEC"},
                                                          {0x1a, "100GE-DWDM2"},
                                                          {0x1c, "10GBASE-T Short Reach"},
                                                          {0x1d, "5GBASE-T"},
                                                          {0x1e, "2.5GBASE-T"},
                                                          {0x1f, "40G SWDM4"},
                                                          {0x20, "100G SWDM4"},
                                                          {0x21, "100G PAM4 BiDi"},
                                                          {0x22, "4WDM-10 MSA"},
                                                          {0x23, "4WDM-20 MSA"},
                                                          {0x24, "4WDM-40 MSA"},
                                                          {0x25, "100GBASE-DR, with CAUI-4 without FEC"},
                                                          {0x26, "100G-FR, with CAUI-4 without FEC"},
                                                          {0x27, "100G-LR, with CAUI-4 without FEC"},
                                                          {0x29, "100GBASE-SR1, 200GBASE-SR2 or 400GBASE-SR4"},
                                                          {0x2a, "100GBASE-FR1 or 400GBASE-DR4-2"},
                                                          {0x2b, "100GBASE-LR1"},
                                                          {0x30, "Active Copper Cable with 50GAUI"},
                                                          {0x31, "Active Optical Cable with 50GAUI"},
                                                          {0x32, "Active Copper Cable with 50GAUI"},
                                                          {0x33, "Active Optical Cable with 50GAUI"},
                                                          {0x36, "100GBASE-VR1, 200GBASE-VR2 or 400GBASE-VR4"},
                                                          {0x3f, "100GBASE-CR1, 200GBASE-CR2 or 400GBASE-CR4"},
                                                          {0x40, "50GBASE-CR, 100GBASE-CR2, or 200GBASE-CR4"},
                                                          {0x41, "50GBASE-SR, 100GBASE-SR2, or 200GBASE-SR4"},
                                                          {0x42, "50GBASE-FR or 200GBASE-DR4"},
                                                          {0x43, "200GBASE-FR4"},
                                                          {0x44, "200G 1550 nm PSM4"},
                                                          {0x45, "50GBASE-LR"},
                                                          {0x46, "200GBASE-LR4"},
                                                          {0x47, "400GBASE-DR4"}});

constexpr auto cmis_host_codes = std::to_array<NamedCode>({{0x05, "25GAUI"},
                                                           {0x0a, "50GAUI-1"},
                                                           {0x0b, "CAUI-4"},
                                                           {0x0c, "100GAUI-4"},
                                                           {0x0d, "100GAUI-2"},
                                                           {0x0f, "200GAUI-4"},
                                                           {0x11, "400GAUI-8"},
                                                           {0x14, "25GBASE-CR CA-25G-L"},
                                                           {0x15, "25GBASE-CR CA-25G-S"},
                                                           {0x16, "25GBASE-CR CA-25G-N"},
                                                           {0x17, "40GBASE-CR4"},
                                                           {0x18, "50GBASE-CR"},
                                                           {0x1a, "100GBASE-CR4"},
                                                           {0x1b, "100GBASE-CR2"},
                                                           {0x1c, "200GBASE-CR4"},
                                                           {0x1d, "400G CR8"},
                                                           {0x2c, "IB SDR"},
                                                           {0x2d, "IB DDR"},
                                                           {0x2e, "IB QDR"},
                                                           {0x2f, "IB FDR"},
                                                           {0x30, "IB EDR"},
                                                           {0x31, "IB HDR"},
                                                           {0x32, "IB NDR"},
                                                           {0x46, "100GBASE-CR1"},
                                                           {0x47, "200GBASE-CR2"},
                                                           {0x48, "400GBASE-CR4"},
                                                           {0x49, "800G-ETC-CR8 or 800GBASE-CR8"},
                                                           {0xa0, "IB XDR"}});

constexpr auto cmis_multimode_codes = std::to_array<NamedCode>({{0x02, "10GBASE-SR"},
                                                                {0x03, "25GBASE-SR"},
                                                                {0x04, "40GBASE-SR4"},
                                                                {0x07, "50GBASE-SR"},
                                                                {0x09, "100GBASE-SR4"},
                                                                {0x0a, "100GE SWDM4"},
                                                                {0x0b, "100GE BiDi"},
                                                                {0x0c, "100GBASE-SR2"},
                                                                {0x0d, "100G-SR"},
                                                                {0x0e, "200GBASE-SR4"},
                                                                {0x10, "400G-SR8"},
                                                                {0x11, "400G-SR4"},
                                                                {0x12, "800G-SR8"},
                                                                {0x1b, "200GBASE-SR2"},
                                                                {0x1d, "100GBASE-VR1"},
                                                                {0x1e, "200GBASE-VR2"},
                                                                {0x1f, "400GBASE-VR4"},
                                                                {0x20, "800GBASE-VR8"}});

constexpr auto cmis_single_mode_codes = std::to_array<NamedCode>(
    {{0x04, "10GBASE-LR"},   {0x07, "25GBASE-LR"},   {0x08, "25GBASE-ER"},   {0x09, "40GBASE-LR4"},
     {0x0b, "50GBASE-FR"},   {0x0c, "50GBASE-LR"},   {0x0d, "100GBASE-LR4"}, {0x0e, "100GBASE-ER4"},
     {0x0f, "100G PSM4"},    {0x10, "100G CWDM4"},   {0x11, "100G 4WDM-10"}, {0x14, "100GBASE-DR"},
     {0x15, "100G-FR"},      {0x16, "100G-LR"},      {0x17, "200GBASE-DR4"}, {0x18, "200GBASE-FR4"},
     {0x19, "200GBASE-LR4"}, {0x1a, "400GBASE-FR8"}, {0x1b, "400GBASE-LR8"}, {0x1c, "400GBASE-DR4"},
     {0x1d, "400G-FR4"},     {0x1e, "400G-LR4"}});

void append_name(std::string& list, std::string_view name) { list.append(list.empty() ? "" : ",").append(name); }

void append_code(std::string& list, unsigned code, std::span<const NamedCode> table) {
    for (const NamedCode& row : table) {
        if (row.code == code) append_name(list, row.name);
    }
}

std::string named_bits(unsigned bits, std::span<const NamedCode> table) {
    std::string list;
    for (const NamedCode& row : table) {
        if ((bits & row.code) != 0) append_name(list, row.name);
    }
    return list;
}

}  // namespace

std::string sfp_compliance(unsigned basic, unsigned extended) {
    std::string list = named_bits(basic, sfp_ethernet_bits);
    append_code(list, extended, extended_codes);
    return list;
}

std::string qsfp_compliance(unsigned basic, unsigned extended) {
    // Before SFF-8636 the extended code's byte meant something else, so a module must say that it is valid.
    constexpr unsigned extended_is_valid = 0x80;
    std::string list = named_bits(basic, qsfp_ethernet_bits);
    if ((basic & extended_is_valid) != 0) append_code(list, extended, extended_codes);
    return list;
}

std::string cmis_compliance(unsigned host_code, unsigned media_code, CmisFibre fibre) {
    std::string list;
    append_code(list, host_code, cmis_host_codes);
    if (fibre == CmisFibre::multimode) append_code(list, media_code, cmis_multimode_codes);
    if (fibre == CmisFibre::single_mode) append_code(list, media_code, cmis_single_mode_codes);
    return list;
}

}  // namespace linkhealth
