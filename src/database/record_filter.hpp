#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "database/names/headers.hpp"

namespace shardblast {

/// Keeps the headers that have a listed taxon or identifier, or else all others. Both lists are sorted.
struct RecordFilter {
  std::vector<TaxonId> taxa;
  std::vector<std::string> seq_ids;  ///< from seq_id_key()
  bool is_negative = false;

  [[nodiscard]] bool keeps(const Header& header) const;
  [[nodiscard]] std::uint64_t checksum() const;
};

}  // namespace shardblast
