#include "config_space.hpp"

#include <map>

namespace mlxsim {
namespace {

// The layout is that which mstflint expects, in mtcr_ul_com.c and mtcr_ul_icmd_cif.c.
enum ConfigOffset : std::size_t {
    ids_at = 0x00,
    capability_pointer_at = 0x34,
    capability_at = 0xc0,
    control_at = 0xc4,
    ticket_at = 0xc8,
    lock_at = 0xcc,
    address_at = 0xd0,
    data_at = 0xd4,
};
enum Space : std::uint32_t { extended_mailbox_space = 1, chip_space = 2, mailbox_space = 3, semaphore_space = 10 };

constexpr std::uint32_t vendor_capability = 0x09;
constexpr std::uint32_t space_supported = 1U << 29;
constexpr std::uint32_t write_flag = 1U << 31;
constexpr std::uint32_t hardware_id_address = 0xf0014;
constexpr std::uint32_t mailbox_size_address = 0x1000;
constexpr std::uint32_t mailbox_address = 0x100000;
constexpr unsigned access_register_opcode = 0x9001;
constexpr std::size_t mailbox_header_bytes = 20;

void acquire(std::uint32_t& semaphore, std::uint32_t owner) {
    if (semaphore == 0 || owner == 0) semaphore = owner;
}

bool is_served(std::uint32_t space) {
    return (space >= extended_mailbox_space && space <= mailbox_space) || space == semaphore_space;
}

}  // namespace

ConfigSpace::ConfigSpace(Firmware& firmware)
    : firmware_(firmware),
      space_(chip_space),
      gateway_lock_(firmware.settings().vsec_semaphore),
      mailbox_lock_(firmware.settings().icmd_semaphore) {}

void ConfigSpace::read(Bytes into, std::size_t offset) {
    std::uint32_t dword = 0;
    for (std::size_t at = offset; at < offset + into.size(); ++at) {
        if (at == offset || at % 4 == 0) dword = read_dword(at - at % 4);
        into[at - offset] = static_cast<std::uint8_t>(dword >> at % 4 * 8);
    }
}

std::uint32_t ConfigSpace::read_dword(std::size_t offset) {
    switch (offset) {
        case ids_at: return firmware_.settings().pci_id << 16 | 0x15b3;
        case capability_pointer_at: return capability_at;
        case capability_at: return vendor_capability;
        case control_at: return space_ | (is_served(space_) ? space_supported : 0);
        case ticket_at: return ++ticket_;
        case lock_at: return gateway_lock_;
        case address_at: return address_;
        case data_at: return data_;
        default: return 0;
    }
}

void ConfigSpace::write(std::size_t offset, std::uint32_t value) {
    if (offset == control_at) space_ = value & 0xffff;
    if (offset == lock_at) acquire(gateway_lock_, value);
    if (offset == data_at) data_ = value;
    if (offset != address_at) return;
    if ((value & write_flag) != 0) {
        write_space(value & ~write_flag, data_);
    } else {
        data_ = read_space(value);
    }
    address_ = value ^ write_flag;  // the flag flips on completion
}

std::uint32_t ConfigSpace::read_space(std::uint32_t address) {
    if (space_ == chip_space) return address == hardware_id_address ? firmware_.settings().hw_id : 0;
    if (space_ == semaphore_space) return mailbox_lock_;
    if (address - mailbox_address <= mailbox_size - 4) return load_dword(mailbox_, address - mailbox_address);
    if (address == mailbox_size_address) return mailbox_size;
    return address == 0 ? command_ : 0;
}

void ConfigSpace::write_space(std::uint32_t address, std::uint32_t value) {
    if (space_ == chip_space) return;
    if (space_ == semaphore_space) {
        acquire(mailbox_lock_, value);
    } else if (address - mailbox_address <= mailbox_size - 4) {
        store_dword(mailbox_, address - mailbox_address, value);
    } else if (address == 0) {
        const bool go = (value & 1) != 0;
        command_ = go ? (value & 0xffff0000) | execute(value >> 16) << 8 : value;
    }
}

// Returns the mailbox's status; a register's own status goes into its header.
unsigned ConfigSpace::execute(unsigned opcode) {
    constexpr unsigned invalid_opcode = 1, invalid_size = 4;
    firmware_.refresh();
    if (opcode != access_register_opcode) {
        mailbox_.fill(0);
        return firmware_.answer(Method::mailbox_command, opcode, mailbox_, "config") == ok ? 0 : invalid_opcode;
    }
    const std::uint32_t operation = load_dword(mailbox_, 4);
    const std::size_t dwords = load_dword(mailbox_, 16) >> 16 & 0x7ff;
    if (dwords == 0 || mailbox_header_bytes + (dwords - 1) * 4 > mailbox_size) return invalid_size;
    const Method method = (operation >> 8 & 0x7f) == 1 ? Method::query : Method::write;
    const Bytes data = Bytes(mailbox_).subspan(mailbox_header_bytes, (dwords - 1) * 4);
    Field{0, 8, 7, firmware_.answer(method, operation >> 16, data, "config")}.apply(mailbox_);
    Field{4, 15, 1, 1}.apply(mailbox_);  // marks a response
    return 0;
}

ConfigSpace& config_space_at(const std::string& address) {
    static auto& all = *new std::map<std::string, ConfigSpace>;
    return all.try_emplace(address, firmware_at(address)).first->second;
}

}  // namespace mlxsim
