// The taxonomy that comes with NCBI's databases: taxdb's names, and the tree of taxonomy4blast.sqlite3.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "database/description.hpp"
#include "support/held_file.hpp"

namespace shardblast {

struct TaxonName {
  std::string scientific = "N/A";
  std::string common = "N/A";
  std::string blast = "N/A";
  std::string kingdom = "N/A";
};

namespace blast {

/// Safe from many threads.
class Taxdb {
 public:
  /// From taxdb.bti, beside which lies taxdb.btd.
  explicit Taxdb(const std::filesystem::path& index);

  [[nodiscard]] std::optional<TaxonName> find(TaxonId taxon) const;
  [[nodiscard]] std::uint64_t checksum() const;

 private:
  HeldFile names_;
  std::string entries_;  ///< each a taxon, and where its names start
};

/// These taxa and all below them, in no order.
std::vector<TaxonId> descendants_in_sqlite(const std::filesystem::path& path,
                                           const std::vector<TaxonId>& taxa);

}  // namespace blast
}  // namespace shardblast
