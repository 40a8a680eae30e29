// Whether a database of ours lags behind the BLAST+ database that it copies.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

/// Whether BLAST+ has a database of this name and molecule, or the makeblastdb link has marked one.
bool has_blast_files(const std::filesystem::path& name, Molecule molecule);

/// A line for each file of these BLAST+ databases and volumes: a checksum of its size and its start, and its
/// path. A path that starts with the copy's own name lacks that part, so the two can be moved together.
std::string stamp_source(const std::vector<std::filesystem::path>& sources, Molecule molecule,
                         const std::filesystem::path& copy);

struct Copy {
  std::filesystem::path name;
  Molecule molecule;
  std::filesystem::path index_file;
  std::string source_stamps;  ///< empty unless it is known to be an import
};

/// An import that hides its changed source is an error. It is a warning if the source has another name, or if
/// any other database hides a newer one of BLAST+.
void check_staleness(const Copy& copy, const Notify& notify);

}  // namespace shardblast
