#include "fwctl_node.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include "libc.hpp"

namespace mlxsim {
namespace {

// As in Linux's include/uapi/fwctl/fwctl.h.
constexpr unsigned long info_request = 0x9a00, rpc_request = 0x9a01;
struct Info {
    std::uint32_t size, flags, device_type, data_length;
    std::uint64_t data;
};
struct Rpc {
    std::uint32_t size, scope, in_length, out_length;
    std::uint64_t in, out;
};

constexpr std::uint32_t mlx5_device = 1;
constexpr std::uint32_t access_register_command = 0x805;
constexpr std::size_t command_header_bytes = 16;
constexpr std::array scope_names{"fwctl-scope0", "fwctl-scope1", "fwctl-scope2", "fwctl-scope3"};

Bytes user_memory(std::uint64_t address, std::size_t size) {
    return {std::bit_cast<std::uint8_t*>(static_cast<std::uintptr_t>(address)), size};
}

int call_firmware(Firmware& firmware, const Rpc& rpc) {
    constexpr std::uint8_t command_bad_parameter = 3, command_busy = 6;
    if (rpc.scope >= scope_names.size()) return EOPNOTSUPP;
    if (rpc.in_length < command_header_bytes || rpc.out_length < command_header_bytes) return EMSGSIZE;
    const ConstBytes in = user_memory(rpc.in, rpc.in_length);
    const Method method = (load_dword(in, 4) & 0xffff) != 0 ? Method::query : Method::write;
    if (load_dword(in, 0) >> 16 != access_register_command) return EBADMSG;
    if (method == Method::query && rpc.scope == 0) return EBADMSG;

    std::vector<std::uint8_t> reply(in.begin(), in.end());
    reply.resize(rpc.out_length);
    const unsigned status = firmware.answer(method, load_dword(in, 8) & 0xffff,
                                            Bytes(reply).subspan(command_header_bytes), scope_names[rpc.scope]);
    std::fill_n(reply.begin(), command_header_bytes, 0);
    if (status != ok) reply[0] = status == busy ? command_busy : command_bad_parameter;
    std::ranges::copy(reply, user_memory(rpc.out, rpc.out_length).begin());
    return 0;
}

}  // namespace

Firmware& firmware_behind(const std::string& node) {
    const std::string devices = simulated_root() + "/sys/bus/pci/devices/";
    std::string address = node;  // a node that no function lists answers from $MLXSIM_REGS
    if (DIR* directory = LIBC(opendir)(devices.c_str())) {
        while (const dirent* entry = readdir(directory)) {
            const auto listed = std::string(devices).append(entry->d_name).append("/fwctl/").append(node);
            if (LIBC(access)(listed.c_str(), F_OK) != 0) continue;
            address = entry->d_name;
            break;
        }
        closedir(directory);
    }
    return firmware_at(address);
}

int fwctl_request(Firmware& firmware, unsigned long request, void* argument) {
    if (request == info_request) {
        static_cast<Info*>(argument)->device_type = mlx5_device;
        static_cast<Info*>(argument)->data_length = 0;
        return 0;
    }
    if (request != rpc_request) return ENOTTY;
    firmware.refresh();
    if (const std::uint32_t planted = firmware.settings().fwctl_errno) return static_cast<int>(planted);
    return call_firmware(firmware, *static_cast<Rpc*>(argument));
}

}  // namespace mlxsim
