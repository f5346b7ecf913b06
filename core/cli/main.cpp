#include <cstdio>

#include "cli/verbs.hpp"

int main(int argc, char** argv) {
    try {
        const int code = linkhealth::run_command({argv + 1, argv + argc});
        // On a full disk, `linkhealth ... > new && mv new old` must not put a cut file in place.
        return std::fflush(stdout) == 0 ? code : linkhealth::complain({"cannot write to standard output"});
    } catch (const std::exception& error) {
        return linkhealth::complain({error.what()});
    }
}
