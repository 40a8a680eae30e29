// Copies a BLAST+ database into our own format.
#pragma once

#include <optional>
#include <string>

#include "database/hdf5/writer.hpp"

namespace shardblast {

/// `source` is as -db. It decides the options' input, molecule and identifiers, and the title unless one is
/// given.
StoredIndex import_database(const std::string& source, std::optional<Molecule> molecule,
                            BuildOptions options);

}  // namespace shardblast
