// makedb's -taxid and -taxid_map.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "database/description.hpp"

namespace shardblast {

class TaxonMap {
 public:
  /// The file is a table of identifiers and taxon ids. Headers that it lacks get `fallback`. One that needs
  /// more than `memory` bytes is refused.
  TaxonMap(const std::optional<std::filesystem::path>& file, TaxonId fallback, std::uint64_t memory);

  /// Adds a taxon for each of the title's headers.
  void add_taxa(Description& description);
  [[nodiscard]] bool has_matched() const { return has_matched_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  /// Points to an accession, a NUL, its version with the dot or nothing, and a NUL.
  struct Entry {
    const char* text;
    TaxonId taxon;
    std::uint32_t hash;  ///< of the accession

    [[nodiscard]] std::string_view accession() const { return text; }
    [[nodiscard]] std::string_view version() const { return text + accession().size() + 1; }
  };

  void add(std::string_view id, TaxonId taxon);
  [[nodiscard]] std::optional<TaxonId> find(std::string_view accession,
                                            std::optional<std::string_view> version) const;
  [[nodiscard]] std::optional<TaxonId> taxon_of(std::string_view word) const;

  std::deque<std::string> texts_;
  std::deque<Entry> entries_;
  std::uint64_t bytes_ = 0;
  TaxonId fallback_;
  bool has_matched_ = false;
};

}  // namespace shardblast
