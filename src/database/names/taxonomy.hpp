// NCBI's taxonomy dump: nodes.dmp and names.dmp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/database.hpp"

namespace shardblast {

/// In `folder` if that is given; else beside the database, or in BLASTDB.
std::optional<std::filesystem::path> find_taxonomy_file(std::string_view name,
                                                        const std::optional<std::filesystem::path>& folder,
                                                        const Database& database);

/// Sorted. A taxon that the file lacks is an error.
std::vector<TaxonId> with_descendants(const std::vector<TaxonId>& taxa, const std::filesystem::path& nodes);

/// The scientific names of names.dmp.
class TaxonNames {
 public:
  /// Knows none.
  TaxonNames() = default;
  explicit TaxonNames(const std::filesystem::path& names);
  /// Warns and knows none if there is no names.dmp.
  TaxonNames(const std::optional<std::filesystem::path>& folder, const Database& database,
             const Notify& notify);

  /// "N/A" for an unknown one.
  [[nodiscard]] std::string_view of(TaxonId taxon) const;
  [[nodiscard]] std::uint64_t checksum() const;

 private:
  struct Entry {
    TaxonId taxon;
    std::uint32_t size;
    std::uint64_t offset;
  };
  std::vector<Entry> entries_;
  std::string text_;
};

}  // namespace shardblast
