#pragma once

#include <array>
#include <string>

#include "firmware.hpp"

namespace mlxsim {

// PCI config space as mstflint uses it: a vendor capability leads to address spaces, one of which holds a mailbox.
class ConfigSpace {
public:
    explicit ConfigSpace(Firmware& firmware);

    void read(Bytes into, std::size_t offset);
    void write(std::size_t offset, std::uint32_t value);

private:
    static constexpr std::uint32_t mailbox_size = 0x340;

    std::uint32_t read_dword(std::size_t offset);
    std::uint32_t read_space(std::uint32_t address);
    void write_space(std::uint32_t address, std::uint32_t value);
    unsigned execute(unsigned opcode);

    Firmware& firmware_;
    std::uint32_t space_, gateway_lock_, mailbox_lock_;
    std::uint32_t ticket_ = 0, address_ = 0, data_ = 0, command_ = 0;
    std::array<std::uint8_t, mailbox_size> mailbox_{};
};

ConfigSpace& config_space_at(const std::string& address);

}  // namespace mlxsim
