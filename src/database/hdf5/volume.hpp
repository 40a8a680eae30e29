#pragma once

#include <filesystem>
#include <memory>

#include "database/volume.hpp"

namespace shardblast {

/// The database that makedb or import wrote under this name, as one volume. While another process replaces
/// it, this is the old one or the new one.
std::unique_ptr<Volume> open_hdf5_volume(const std::filesystem::path& name, Molecule molecule,
                                         const Notify& notify);

}  // namespace shardblast
