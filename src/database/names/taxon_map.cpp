#include "database/names/taxon_map.hpp"

#include "database/names/headers.hpp"
#include "database/names/seq_id.hpp"
#include "sequence/word_lines.hpp"

namespace shardblast {

TaxonMap::TaxonMap(const std::optional<std::filesystem::path>& file, TaxonId fallback) : fallback_(fallback) {
  if (!file) return;
  for_each_word_line(*file, "an identifier and a taxon id", [&](const auto& words) {
    const auto taxon = to_number<TaxonId>(words.back());
    if (words.size() != 2 || !taxon) return false;
    taxa_[seq_id_key(words.front())] = *taxon;
    return true;
  });
}

TaxonId TaxonMap::taxon_of(std::string_view word) {
  if (taxa_.empty()) return fallback_;
  const SeqId id = parse_seq_id(word);
  for (const std::string_view key : id.keys()) {
    if (const auto found = taxa_.find(std::string(key)); found != taxa_.end()) {
      has_matched_ = true;
      return found->second;
    }
  }
  return fallback_;
}

void TaxonMap::find_taxa(std::string_view title, std::vector<TaxonId>& taxa) {
  if (taxa_.empty() && fallback_ == 0) return;
  for (const Header& header : split_headers(title)) taxa.push_back(taxon_of(header.word));
}

}  // namespace shardblast
