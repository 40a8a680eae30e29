#include "database/sieve.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "database/names/seq_id.hpp"
#include "database/names/sorted_keys.hpp"

namespace shardblast {
namespace {

void clear(ChunkSelection& selection, const Chunk& chunk) {
  selection = {.chunk = selection.chunk,
               .bits = std::vector<std::uint8_t>(divide_up<std::uint64_t>(chunk.records, 8))};
}

bool is_listed(const Header& header, const std::vector<std::string_view>& keys) {
  const SeqId id = parse_seq_id(header.word);
  return std::ranges::any_of(id.keys(),
                             [&](std::string_view key) { return std::ranges::binary_search(keys, key); });
}

}  // namespace

Sieve::Sieve(const Database& database, std::size_t share, std::size_t shares) : database_(database) {
  for (std::size_t chunk = share; chunk < database.index().chunks.size(); chunk += shares)
    chunks_.push_back({.chunk = chunk});
  is_named_.resize(chunks_.size());
}

void Sieve::pass_taxa(const HeaderRule& rule) {
  tbb::parallel_for(std::size_t{0}, chunks_.size(), [&](std::size_t at) {
    ChunkSelection& selection = chunks_[at];
    const Chunk& chunk = database_.index().chunks[selection.chunk];
    clear(selection, chunk);
    for_each_record(database_, selection.chunk, DescriptionParts::kTaxa, [&](const RecordHeaders& record) {
      if (std::ranges::any_of(record.headers,
                              [&](const Header& header) { return rule.keeps_taxa_of(header); }))
        selection.keep(record.ordinal - chunk.first_record, record.length);
    });
  });
}

void Sieve::pass_seq_ids(std::string_view portion, bool is_negative) {
  const std::vector<std::string_view> keys = SortedKeys::keys_of(portion);
  tbb::parallel_for(std::size_t{0}, chunks_.size(), [&](std::size_t at) {
    ChunkSelection& selection = chunks_[at];
    const Chunk& chunk = database_.index().chunks[selection.chunk];
    clear(selection, chunk);
    std::vector<bool>& is_named = is_named_[at];
    std::size_t next = 0;
    std::vector<HeaderPlace> named;
    for_each_record(database_, selection.chunk, DescriptionParts::kTitle, [&](const RecordHeaders& record) {
      named.clear();
      is_named.resize(std::max(is_named.size(), next + record.headers.size()));
      for (std::size_t header = 0; header < record.headers.size(); ++header, ++next) {
        if (!is_named[next]) is_named[next] = is_listed(record.headers[header], keys);
        if (is_named[next]) named.push_back({record.ordinal, header});
      }
      const bool names_all = named.size() == record.headers.size();
      if (is_negative ? names_all : named.empty()) return;
      selection.keep(record.ordinal - chunk.first_record, record.length);
      if (!names_all) selection.named.insert(selection.named.end(), named.begin(), named.end());
    });
  });
}

}  // namespace shardblast
