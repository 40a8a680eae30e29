// The index file: what a database holds, and in which data files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "database/hdf5/file_names.hpp"
#include "database/index.hpp"

namespace shardblast {

struct StoredIndex : Index {
  /// The id of each chunk's data file.
  std::vector<std::uint64_t> chunk_files;
  /// Of an import; see stamp_source().
  std::string source_stamps;
};

StoredIndex read_index(const StoredName& name);
/// Replaces the index in one step.
void write_index(const StoredName& name, const StoredIndex& index);

/// The index, and then the data files.
std::vector<std::filesystem::path> stored_files(const StoredName& name, const StoredIndex& index);

}  // namespace shardblast
