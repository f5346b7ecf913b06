#pragma once

#include "report/input_formats.hpp"

namespace linkhealth {

std::optional<Snapshot> saved_nvidia_smi(const SavedFile& file);
std::optional<Snapshot> saved_nmxt(const SavedFile& file);

}  // namespace linkhealth
