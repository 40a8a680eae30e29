#include "shard/plan.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <ranges>
#include <utility>

namespace shardblast {
namespace {

/// A record costs the kernels about as much padding as this many letters.
std::uint64_t work_of(const Chunk& chunk) { return chunk.letters + 8 * chunk.records; }

struct Edge {
  std::uint64_t record;
  std::uint64_t letter;
};

/// Where the `index`-th of `count` parts of a piece starts.
Edge edge_of(const Database& database, const Piece& piece, std::size_t index, std::size_t count) {
  const Edge end{piece.first_record + piece.records, piece.first_letter + piece.letters};
  if (index == 0) return {piece.first_record, piece.first_letter};
  if (index == count) return end;
  const std::uint64_t letter = piece.first_letter + piece.letters * index / count;
  const auto offsets = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(piece.records));
  const auto ends_by_then = [&](std::uint32_t offset) {
    const RecordSpan span = database.span_of(piece.first_record + offset);
    return span.first_letter + span.length <= letter;
  };
  const std::uint64_t record =
      piece.first_record +
      static_cast<std::uint64_t>(std::ranges::partition_point(offsets, ends_by_then) - offsets.begin());
  return {record,
          database.index().molecule == Molecule::kProtein ? database.span_of(record).first_letter : letter};
}

void add_part(std::vector<Piece>& pieces, const Database& database, const Piece& whole, std::size_t index,
              std::size_t count) {
  const Edge begin = edge_of(database, whole, index, count);
  const Edge end = edge_of(database, whole, index + 1, count);
  if (end.letter > begin.letter)
    pieces.push_back(
        {whole.chunk, begin.record, end.record - begin.record, begin.letter, end.letter - begin.letter});
}

}  // namespace

std::vector<Piece> split_piece(const Database& database, const Piece& piece, std::size_t count) {
  std::vector<Piece> parts;
  for (std::size_t index = 0; index < count; ++index) add_part(parts, database, piece, index, count);
  return parts;
}

std::vector<Piece> plan_shard(const Database& database, std::size_t shard, std::size_t shards) {
  constexpr std::uint64_t kFewestPartsPerShard = 16;
  struct Part {
    std::uint64_t work;
    std::size_t chunk;
    std::size_t index;
    std::size_t count;
  };
  const std::vector<Chunk>& chunks = database.index().chunks;
  std::uint64_t total = 0;
  for (const Chunk& chunk : chunks) total += work_of(chunk);
  const std::uint64_t largest =
      shards == 1 ? total : divide_up<std::uint64_t>(total, shards * kFewestPartsPerShard);
  std::vector<Part> parts;
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const std::size_t count = divide_up(work_of(chunks[chunk]), largest);
    for (std::size_t index = 0; index < count; ++index)
      parts.push_back({work_of(chunks[chunk]) / count, chunk, index, count});
  }
  std::ranges::stable_sort(parts, std::greater{}, &Part::work);

  // The largest part left goes to the shard with the least work.
  using Load = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::size_t each = 0; each < shards; ++each) loads.emplace(0, each);
  std::vector<Piece> own;
  for (const Part& part : parts) {
    const auto [work, lightest] = loads.top();
    loads.pop();
    loads.emplace(work + part.work, lightest);
    if (lightest != shard) continue;
    const Chunk& chunk = chunks[part.chunk];
    add_part(own, database,
             {part.chunk, chunk.first_record, chunk.records, chunk.first_letter, chunk.letters}, part.index,
             part.count);
  }
  std::ranges::sort(own, {}, &Piece::first_letter);
  return own;
}

}  // namespace shardblast
