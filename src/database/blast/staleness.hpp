// Whether a database of ours lags behind the BLAST+ database that it copies.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "database/blast/file_names.hpp"
#include "database/hdf5/file_names.hpp"

namespace shardblast::blast {

/// A line for each file of these BLAST+ databases and volumes: a checksum of its size and its start, and its
/// path. A path that starts with the copy's own name lacks that part, so the two can be moved together.
std::string stamp_source(const std::vector<std::filesystem::path>& sources, Molecule molecule,
                         const std::filesystem::path& copy);

/// Where one name has both: whether ours is an import of BLAST+'s as that now is, or else was written later.
bool is_current_copy(const Name& name, const StoredName& stored);

/// Warns if the source of an import has changed.
void check_source(const std::filesystem::path& copy, const std::string& stamps, const Notify& notify);

}  // namespace shardblast::blast
