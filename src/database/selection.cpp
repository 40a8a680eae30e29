#include "database/selection.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "database/database.hpp"
#include "database/record_filter.hpp"

namespace shardblast {
namespace {

void filter_chunk(const Database& database, const RecordFilter& filter, ChunkSelection& selection) {
  const Chunk& chunk = database.index().chunks[selection.chunk];
  selection.bits.resize(divide_up<std::uint64_t>(chunk.records, 8));
  const HeaderParts parts = filter.seq_ids.empty() ? HeaderParts::kTaxa : HeaderParts::kAll;
  for_each_record(database, selection.chunk, parts, [&](const RecordHeaders& record) {
    if (std::ranges::none_of(record.headers, [&](const Header& header) { return filter.keeps(header); }))
      return;
    const std::uint64_t bit = record.ordinal - chunk.first_record;
    selection.bits[bit / 8] |= static_cast<std::uint8_t>(1U << (bit % 8));
    selection.letters += record.length;
  });
}

}  // namespace

std::vector<ChunkSelection> filter_chunks(const Database& database, const RecordFilter& filter,
                                          std::size_t share, std::size_t shares) {
  std::vector<ChunkSelection> chunks;
  for (std::size_t chunk = share; chunk < database.index().chunks.size(); chunk += shares)
    chunks.push_back({.chunk = chunk});
  tbb::parallel_for(std::size_t{0}, chunks.size(),
                    [&](std::size_t at) { filter_chunk(database, filter, chunks[at]); });
  return chunks;
}

Selection::Selection(const Database& database, std::shared_ptr<const RecordFilter> filter,
                     std::span<const ChunkSelection> chunks)
    : filter_(std::move(filter)), kept_(database.index().records()) {
  for (const ChunkSelection& selection : chunks) {
    const Chunk& chunk = database.index().chunks.at(selection.chunk);
    letters_ += selection.letters;
    for (std::uint64_t bit = 0; bit < chunk.records; ++bit) {
      if ((selection.bits.at(bit / 8) & (1U << (bit % 8))) == 0) continue;
      kept_[chunk.first_record + bit] = true;
      ++records_;
    }
  }
  if (records_ > 0) return;
  is_empty_ = true;
  records_ = database.index().records();
  letters_ = database.index().letters();
}

bool Selection::shows(const Header& header) const { return !filter_ || filter_->keeps(header); }

}  // namespace shardblast
