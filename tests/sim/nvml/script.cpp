#include "script.hpp"

#include <sys/stat.h>

#include <fstream>

namespace nvmlsim {
namespace {

Number read_number(std::istream& in) {
    Number number;
    int status = 0;
    in >> status >> number.value >> number.step;
    number.status = static_cast<Status>(status);
    return number;
}

void read_entry(std::istream& in, Numbers& numbers) {
    unsigned id = 0, link = 0;
    in >> id >> link;
    numbers.at(id, link) = read_number(in);
}

Script read_script(const char* path) {
    Script script;
    std::ifstream in(path);
    for (std::string word, key; in >> word;) {
        if (word == "fault") {
            in >> key;
            in >> script.faults[key];
        } else if (word == "gpu") {
            Gpu& gpu = script.gpus.emplace_back();
            int status = 0;
            std::getline(in >> gpu.domain >> gpu.bus >> status >> std::ws, gpu.name);
            gpu.status = static_cast<Status>(status);
        } else if (word == "value") {
            in >> key;
            script.gpus.back().values[key] = read_number(in);
        } else if (word == "field") {
            read_entry(in, script.gpus.back().fields);
        } else {
            read_entry(in, word == "prm" ? script.gpus.back().port_counters : script.gpus.back().link_errors);
        }
    }
    return script;
}

}  // namespace

Script& current_script() {
    static Script script;
    static std::pair<ino_t, long> loaded;
    const char* path = std::getenv("NVMLSIM_SCRIPT");
    struct stat file{};
    if (path != nullptr && stat(path, &file) == 0 && loaded != std::pair(file.st_ino, file.st_mtim.tv_nsec)) {
        loaded = {file.st_ino, file.st_mtim.tv_nsec};
        script = read_script(path);
    }
    return script;
}

}  // namespace nvmlsim
