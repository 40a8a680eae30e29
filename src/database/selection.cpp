#include "database/selection.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace shardblast {

std::uint64_t ChunkSelection::records() const {
  std::uint64_t count = 0;
  for (const std::uint8_t byte : bits) count += std::popcount(byte);
  return count;
}

bool HeaderRule::keeps_taxa_of(const Header& header) const {
  const auto keeps = [&](TaxonId taxon) {
    return std::ranges::binary_search(taxa.value(), taxon) != is_negative;
  };
  const bool has_only_leaves = header.taxon == 0 && !header.leaves.empty();
  return (!has_only_leaves && keeps(header.taxon)) ||
         std::ranges::any_of(header.leaves, keeps, &LeafTaxon::taxon);
}

Selection::Selection(const Index& index, HeaderRule rule, std::span<const ChunkSelection> chunks)
    : rule_(std::move(rule)), kept_(index.records()) {
  for (const ChunkSelection& selection : chunks) {
    const Chunk& chunk = index.chunks.at(selection.chunk);
    letters_ += selection.letters;
    named_.insert(named_.end(), selection.named.begin(), selection.named.end());
    for (std::uint64_t bit = 0; bit < chunk.records; ++bit) {
      if ((selection.bits.at(bit / 8) & (1U << (bit % 8))) == 0) continue;
      kept_[chunk.first_record + bit] = true;
      ++records_;
    }
  }
  std::ranges::sort(named_);
  if (records_ > 0) return;
  is_empty_ = true;
  records_ = index.records();
  letters_ = index.letters();
}

void Selection::state(const Totals& totals) {
  if (totals.records > 0) records_ = totals.records;
  if (totals.letters > 0) letters_ = totals.letters;
}

void Selection::drop_hidden(std::uint64_t ordinal, std::vector<Header>& headers) const {
  if (!rule_ || !kept_[ordinal] || headers.size() == 1) return;
  const auto named = std::ranges::equal_range(named_, ordinal, {}, &HeaderPlace::ordinal);
  if (!rule_->taxa && named.empty()) return;
  std::size_t shown = 0;
  for (std::size_t at = 0; at < headers.size(); ++at) {
    if (rule_->taxa ? rule_->keeps_taxa_of(headers[at])
                    : std::ranges::binary_search(named, HeaderPlace{ordinal, at}) != rule_->is_negative)
      headers[shown++] = headers[at];
  }
  headers.resize(shown);
}

std::optional<std::uint64_t> Selection::checksum() const {
  return rule_ ? std::optional(rule_->checksum) : std::nullopt;
}

}  // namespace shardblast
