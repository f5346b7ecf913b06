#include "cli/verbs.hpp"

int main(int argc, char** argv) {
    try {
        return linkhealth::run_command({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        return linkhealth::complain({error.what()});
    }
}
