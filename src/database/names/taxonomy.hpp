// NCBI's taxonomy: the dump's nodes.dmp, names.dmp and merged.dmp, or the files that come with its databases.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/blast/taxdb.hpp"
#include "database/database.hpp"

namespace shardblast {

/// In `folder` if that is given; else beside the database, here, or in BLASTDB. Nothing if it is not there.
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

/// Sorted; nothing if there is no tree to ask. A taxon that nodes.dmp lacks is an error.
std::optional<std::vector<TaxonId>> with_descendants(const std::vector<TaxonId>& taxa,
                                                     const std::optional<std::filesystem::path>& folder,
                                                     const Database& database);

/// Those of taxdb, or else the scientific names of names.dmp. Safe from many threads.
class TaxonNames {
 public:
  /// Knows none.
  TaxonNames() = default;
  /// Warns and knows none if there is neither file.
  TaxonNames(const std::optional<std::filesystem::path>& folder, const Database& database,
             const Notify& notify);

  /// "N/A" for what is unknown.
  [[nodiscard]] TaxonName of(TaxonId taxon) const;
  [[nodiscard]] std::uint64_t checksum() const;

 private:
  struct Entry {
    TaxonId taxon;
    std::uint32_t size;
    std::uint64_t offset;
  };

  void read(const std::filesystem::path& names);

  std::shared_ptr<const blast::Taxdb> taxdb_;
  MergedTaxa merged_;
  std::vector<Entry> entries_;
  std::string text_;
};

}  // namespace shardblast
