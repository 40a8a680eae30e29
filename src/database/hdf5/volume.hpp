#pragma once

#include <memory>

#include "database/hdf5/file_names.hpp"
#include "database/volume.hpp"

namespace shardblast {

/// A database in our own format. Warns if it is an import whose source has changed.
std::unique_ptr<Volume> open_hdf5_volume(const StoredName& name, const Notify& notify);

}  // namespace shardblast
