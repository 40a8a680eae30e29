// A record as a volume stores it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "database/blast/deflines.hpp"
#include "database/blast/mask_column.hpp"
#include "database/records.hpp"

namespace shardblast::blast {

struct StoredRecord {
  std::uint64_t length = 0;
  std::string sequence;  ///< with the byte that ends it
  std::string ambiguities;
  std::uint32_t hash = 0;
  Deflines deflines;
  std::vector<RecordMasks> masks;
};

/// Reads the current record's letters into the first four members; the hash only if asked to.
void store_letters(Records& records, Molecule molecule, bool wants_hash, StoredRecord& record);

}  // namespace shardblast::blast
