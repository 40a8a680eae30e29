// Converts a BLAST+ database, by reading it with the installed blastdbcmd.
#pragma once

#include <string>

#include "database/hdf5/writer.hpp"

namespace shardblast {

/// `source` and `dbtype` are blastdbcmd's -db and -dbtype. They decide the options' input, molecule and
/// identifiers, and the title unless one is given.
StoredIndex import_database(const std::string& source, const std::string& dbtype, BuildOptions options);

}  // namespace shardblast
