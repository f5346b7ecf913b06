#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "register_file.hpp"

namespace mlxsim {

// What answers for one PCI function: its own register file if it has one, else $MLXSIM_REGS.
class Firmware {
public:
    explicit Firmware(std::string address);

    // Reads the file again if it has changed.
    void refresh();
    const Settings& settings();
    // Turns the request in `data` into the reply, and returns its status. `via` is for the log.
    unsigned answer(Method method, unsigned id, Bytes data, const char* via);

private:
    std::string address_, own_path_;
    std::optional<RegisterFile> file_;
    struct stat parsed_{};
};

Firmware& firmware_at(const std::string& address);

}  // namespace mlxsim
