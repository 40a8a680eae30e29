// NCBI's taxonomy dump: nodes.dmp, names.dmp and merged.dmp.
#pragma once

#include <cstdint>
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

/// Every file that a search of the database may read.
std::vector<std::filesystem::path> files_with_taxonomy(const std::optional<std::filesystem::path>& folder,
                                                       const Database& database);

/// A line of nodes.dmp or merged.dmp.
struct TaxonLink {
  TaxonId taxon;
  TaxonId target;  ///< its parent, or its successor
};

/// The ids that NCBI has retired in favour of others. Databases older than the dump still use them.
class MergedTaxa {
 public:
  /// Knows none.
  MergedTaxa() = default;
  /// Knows none if there is no merged.dmp.
  MergedTaxa(const std::optional<std::filesystem::path>& folder, const Database& database);

  [[nodiscard]] TaxonId current(TaxonId taxon) const;
  /// Takes and returns them sorted.
  [[nodiscard]] std::vector<TaxonId> with_retired(std::vector<TaxonId> taxa) const;

 private:
  std::vector<TaxonLink> merges_;
};

/// Sorted. A taxon that the file lacks is an error.
std::vector<TaxonId> with_descendants(const std::vector<TaxonId>& taxa, const std::filesystem::path& nodes);

/// The scientific names of names.dmp.
class TaxonNames {
 public:
  /// Knows none.
  TaxonNames() = default;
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

  void read(const std::filesystem::path& names);

  MergedTaxa merged_;
  std::vector<Entry> entries_;
  std::string text_;
};

}  // namespace shardblast
