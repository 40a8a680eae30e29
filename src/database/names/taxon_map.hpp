// makedb's -taxid and -taxid_map.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "database/hdf5/format.hpp"

namespace shardblast {

class TaxonMap {
 public:
  /// The file has lines of an identifier and a taxon id. Headers that it lacks get `fallback`.
  TaxonMap(const std::optional<std::filesystem::path>& file, TaxonId fallback);

  /// Adds a taxon for each of the title's headers.
  void find_taxa(std::string_view title, std::vector<TaxonId>& taxa);
  [[nodiscard]] bool has_matched() const { return has_matched_; }

 private:
  TaxonId taxon_of(std::string_view word);

  std::unordered_map<std::string, TaxonId> taxa_;
  TaxonId fallback_;
  bool has_matched_ = false;
};

}  // namespace shardblast
