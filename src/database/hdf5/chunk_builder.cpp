#include "database/hdf5/chunk_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "database/hdf5/key_index.hpp"

namespace shardblast {
namespace {

/// Moves the case of the letters into masks.
std::vector<StoredRun> take_lower_case(std::vector<Letter>& letters) {
  std::vector<StoredRun> masks;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if ((letters[at] & kLowerCase) == 0) continue;
    letters[at] ^= kLowerCase;
    add_to_runs(masks, at, 0);
  }
  return masks;
}

}  // namespace

std::span<const std::byte> ChunkData::bytes(ChunkArray array) const {
  const auto all = [](const auto&... each) { return std::array{std::as_bytes(std::span(each))...}; };
  return all(letters, record_bounds, titles, title_bounds, ambiguities, taxa, taxon_bounds, leaves,
             leaf_bounds, masks, keys)
      .at(static_cast<std::size_t>(array));
}

void ChunkData::seal(const BuildOptions& options) {
  const Molecule molecule = options.molecule;
  entry.records = record_bounds.size() - 1;
  entry.letters = letters.size();
  if (options.masks_lower_case) masks = take_lower_case(letters);
  if (molecule == Molecule::kNucleotide) letters = pack_bases(letters, entry.first_letter, ambiguities);
  if (!taxa.empty()) entry.features |= kHasTaxa;
  if (!leaves.empty()) entry.features |= kHasTaxa | kHasLeafTaxa;
  if (!masks.empty()) entry.features |= kHasMasks;
  keys = make_key_index(titles, title_bounds);
  entry.features |= kHasKeys;
  std::vector<std::uint64_t> all;
  for (const ChunkArray array : arrays_of(molecule, entry.features)) {
    const auto& sums = checksums.at(static_cast<std::size_t>(array)) = page_checksums(bytes(array));
    all.insert(all.end(), sums.begin(), sums.end());
  }
  entry.checksum = checksum_of(all);
}

ChunkBuilder::ChunkBuilder(const BuildOptions& options, const Index& before)
    : options_(options),
      parses_seqids_(options.parse_seqids || before.has(kParsedSeqIds)),
      records_(options.source != nullptr
                   ? records_of(*options.source)
                   : records_of({options.inputs, options.molecule,
                                 options.masks_lower_case ? LetterCase::kKeep : LetterCase::kDrop,
                                 options.notify, options.describe})),
      letters_(before.letters()),
      record_start_(before.letters()) {}

/// The input's size is not known in advance, so chunks grow as it goes on: 10^7 letters make about 30 chunks,
/// 10^9 about 250, and from 2 * 10^10 on each has the full size.
std::uint64_t ChunkBuilder::target_letters() const {
  constexpr std::uint64_t kSmallest = std::uint64_t{1} << 14;

  const auto grown = 256 * static_cast<std::uint64_t>(std::sqrt(static_cast<double>(letters_)));
  return options_.chunk_letters.value_or(std::clamp(grown, kSmallest, kFullChunkLetters));
}

/// A protein goes whole into its chunk. DNA is cut where the chunk is full, and a record is entered in the
/// chunk where it ends.
void ChunkBuilder::read_into(ChunkData& chunk, std::uint64_t target) {
  const std::uint64_t room = target - chunk.letters.size();
  const bool is_protein = options_.molecule == Molecule::kProtein;
  const std::uint64_t count =
      is_protein ? records_->read_protein(chunk.letters) : records_->read_letters(chunk.letters, room);
  letters_ += count;
  in_record_ = !is_protein && count == room;
  if (!in_record_) end_record(chunk);
}

void ChunkBuilder::end_record(ChunkData& chunk) {
  records_->describe(description_);
  const auto& [title, taxa, leaves] = description_;
  if (letters_ == record_start_) return records_->warn_of_empty(description_, options_.notify);
  longest_ = std::max(longest_, letters_ - record_start_);
  record_start_ = letters_;
  chunk.record_bounds.push_back(letters_);
  chunk.titles += title;
  chunk.title_bounds.push_back(chunk.titles.size());
  if (std::ranges::any_of(taxa, [](TaxonId taxon) { return taxon != 0; }))
    chunk.taxa.insert(chunk.taxa.end(), taxa.begin(), taxa.end());
  chunk.taxon_bounds.push_back(chunk.taxa.size());
  chunk.leaves.insert(chunk.leaves.end(), leaves.begin(), leaves.end());
  chunk.leaf_bounds.push_back(chunk.leaves.size());
}

std::unique_ptr<ChunkData> ChunkBuilder::next() {
  const std::uint64_t target = target_letters();
  auto chunk = std::make_unique<ChunkData>();
  chunk->letters.reserve(target + target / 8);
  chunk->entry.first_letter = letters_;
  chunk->entry.features = parses_seqids_ ? kParsedSeqIds : 0;
  chunk->record_bounds.push_back(record_start_);
  while (chunk->letters.size() < target && chunk->titles.size() < kMostTitleBytes &&
         chunk->record_bounds.size() <= kMostChunkRecords && (in_record_ || records_->next())) {
    read_into(*chunk, target);
  }
  return chunk->letters.empty() && chunk->record_bounds.size() == 1 ? nullptr : std::move(chunk);
}

}  // namespace shardblast
