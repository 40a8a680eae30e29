#include "database/sieve.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "database/names/sorted_keys.hpp"

namespace shardblast {

ChunkSelection select(const Database& database, std::size_t chunk, const std::vector<bool>& kept) {
  ChunkSelection selection{.chunk = chunk,
                           .bits = std::vector<std::uint8_t>(divide_up<std::size_t>(kept.size(), 8))};
  if (std::ranges::count(kept, true) == 0) return selection;
  const std::vector<std::uint64_t> bounds =
      database.bounds(chunk, database.index().chunks[chunk].first_record, kept.size());
  for (std::size_t record = 0; record < kept.size(); ++record) {
    if (!kept[record]) continue;
    selection.bits[record / 8] |= static_cast<std::uint8_t>(1U << record % 8);
    selection.letters += bounds[record + 1] - bounds[record];
  }
  return selection;
}

Sieve::Sieve(const Database& database, std::size_t share, std::size_t shares) : database_(database) {
  for (std::size_t chunk = share; chunk < database.index().chunks.size(); chunk += shares)
    chunks_.push_back({.chunk = chunk});
  named_.resize(chunks_.size());
}

void Sieve::pass_members() {
  tbb::parallel_for_each(chunks_, [&](ChunkSelection& own) {
    own = select(database_, own.chunk, database_.members(own.chunk));
  });
}

void Sieve::pass_taxa(const HeaderRule& rule) {
  tbb::parallel_for_each(chunks_, [&](ChunkSelection& own) {
    const Chunk& chunk = database_.index().chunks[own.chunk];
    std::vector<bool> kept(chunk.records);
    for_each_record(database_, own.chunk, DescriptionParts::kAnyTaxa, [&](const RecordHeaders& record) {
      kept[record.ordinal - chunk.first_record] = std::ranges::any_of(
          record.headers, [&](const Header& header) { return rule.keeps_taxa_of(header); });
    });
    own = select(database_, own.chunk, kept);
  });
}

void Sieve::note_seq_ids(std::string_view portion) {
  const KeySet keys(SortedKeys::keys_of(portion));
  tbb::parallel_for(std::size_t{0}, chunks_.size(), [&](std::size_t at) {
    const Chunk& chunk = database_.index().chunks[chunks_[at].chunk];
    Named& named = named_[at];
    named.wholly.resize(chunk.records);
    std::vector<HeaderPlace> more;
    for_each_named(database_, chunks_[at].chunk, keys, [&](const RecordHeaders& record) {
      const std::size_t before = more.size();
      std::size_t count = 0;
      for (std::size_t header = 0; header < record.headers.size(); ++header) {
        const HeaderPlace place{record.ordinal, header};
        const bool is_known = std::ranges::binary_search(named.partly, place);
        if (!is_known && keys.names(record.headers[header].word)) more.push_back(place);
        count += is_known ? 1 : 0;
      }
      if (count + more.size() - before < record.headers.size()) return;
      named.wholly[record.ordinal - chunk.first_record] = true;
      more.resize(before);
    });
    named.partly.insert(named.partly.end(), more.begin(), more.end());
    std::erase_if(named.partly,
                  [&](const HeaderPlace& place) { return named.wholly[place.ordinal - chunk.first_record]; });
    std::ranges::sort(named.partly);
  });
}

void Sieve::pass_seq_ids(bool is_negative) {
  tbb::parallel_for(std::size_t{0}, chunks_.size(), [&](std::size_t at) {
    ChunkSelection& own = chunks_[at];
    const Chunk& chunk = database_.index().chunks[own.chunk];
    std::vector<bool> kept = std::move(named_[at].wholly);
    kept.resize(chunk.records);
    if (is_negative) {
      const std::vector<bool> members = database_.members(own.chunk);
      for (std::size_t record = 0; record < kept.size(); ++record)
        kept[record] = members[record] && !kept[record];
    }
    for (const HeaderPlace& place : named_[at].partly) kept[place.ordinal - chunk.first_record] = true;
    own = select(database_, own.chunk, kept);
    own.named = std::move(named_[at].partly);
  });
}

}  // namespace shardblast
