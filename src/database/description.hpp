// All that a database holds of a record besides its letters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shardblast {

/// NCBI's number for a taxon; 0 for none.
using TaxonId = std::uint32_t;

/// A protein that several species share is filed under their genus or family, and has them as leaves.
struct LeafTaxon {
  std::uint32_t header;  ///< its number in the record
  TaxonId taxon;
};

struct Description {
  std::string title;              ///< Ctrl-A joins its headers
  std::vector<TaxonId> taxa;      ///< one for each header, or none
  std::vector<LeafTaxon> leaves;  ///< in the order of the headers
};

/// Titles are most of the bytes, so a reader that can do without says so. It may be given more.
enum class DescriptionParts {
  kTitle,
  kTaxa,
  kAnyTaxa,  ///< for one to whom it does not matter which header has which
  kAll
};

}  // namespace shardblast
