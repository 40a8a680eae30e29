#include "shard/plan.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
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

/// With the first record that ends after the letter.
Edge edge_at(const Database& database, std::uint64_t letter) {
  const Index& index = database.index();
  if (letter == index.end_letter()) return {index.records(), letter};
  const Chunk& chunk = index.chunks[index.chunk_of_letter(letter)];
  if (letter == chunk.first_letter) return {chunk.first_record, letter};
  const auto offsets = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(chunk.records));
  const auto ends_by_then = [&](std::uint32_t offset) {
    const RecordSpan span = database.span_of(chunk.first_record + offset);
    return span.first_letter + span.length <= letter;
  };
  return {chunk.first_record + static_cast<std::uint64_t>(
                                   std::ranges::partition_point(offsets, ends_by_then) - offsets.begin()),
          letter};
}

/// The nearer and the further end of the record that an edge cuts; the edge itself, if it cuts none.
std::array<Edge, 2> ends_around(const Database& database, Edge edge) {
  const Index& index = database.index();
  const bool starts_chunk = std::ranges::binary_search(index.chunks, edge.letter, {}, &Chunk::first_letter);
  if (edge.record == index.records() || (starts_chunk && index.molecule == Molecule::kProtein))
    return {edge, edge};
  const RecordSpan span = database.span_of(edge.record);
  if (span.first_letter >= edge.letter) return {edge, edge};
  const Edge before{edge.record, span.first_letter};
  const Edge after{edge.record + 1, span.first_letter + span.length};
  return edge.letter - before.letter <= after.letter - edge.letter ? std::array{before, after}
                                                                   : std::array{after, before};
}

Piece between(Edge begin, Edge end) {
  return {begin.record, end.record - begin.record, begin.letter, end.letter - begin.letter};
}

/// Moves each edge to the nearer end of its record, as the shard on its other side does. Only DNA of more
/// than `longest_whole` bases stays cut.
std::vector<Piece> make_pieces(const Database& database, std::vector<Interval> parts,
                               std::uint64_t longest_whole) {
  const bool is_protein = database.index().molecule == Molecule::kProtein;
  const auto edge_near = [&](std::uint64_t letter) {
    const Edge edge = edge_at(database, letter);
    const auto [nearer, further] = ends_around(database, edge);
    const std::uint64_t length =
        std::max(nearer.letter, further.letter) - std::min(nearer.letter, further.letter);
    return is_protein || length <= longest_whole ? nearer : edge;
  };
  std::ranges::sort(parts, {}, &Interval::begin);
  std::vector<Piece> pieces;
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const Edge begin = edge_near(part->begin);
    // DNA goes on from chunk to chunk.
    while (!is_protein && part + 1 != parts.end() && part[1].begin == part->end) ++part;
    if (const Edge end = edge_near(part->end); end.letter > begin.letter)
      pieces.push_back(between(begin, end));
  }
  return pieces;
}

}  // namespace

std::vector<Piece> halve(const Database& database, const Piece& piece) {
  const Edge begin{piece.first_record, piece.first_letter};
  const Edge end{piece.first_record + piece.records, piece.first_letter + piece.letters};
  const Edge middle = edge_at(database, piece.first_letter + piece.letters / 2);
  const auto [nearer, further] = ends_around(database, middle);
  for (const Edge cut : {nearer, further, database.index().molecule == Molecule::kProtein ? begin : middle}) {
    if (cut.letter > begin.letter && cut.letter < end.letter) return {between(begin, cut), between(cut, end)};
  }
  return {piece};
}

std::vector<Piece> plan_shard(const Database& database, std::size_t shard, std::size_t shards) {
  constexpr std::uint64_t kFewestPartsPerShard = 16;
  constexpr std::uint64_t kLongRecordsPerShard = 32;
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
  std::vector<Part> taken;
  for (const Part& part : parts) {
    const auto [work, lightest] = loads.top();
    loads.pop();
    loads.emplace(work + part.work, lightest);
    if (lightest == shard) taken.push_back(part);
  }
  std::vector<Interval> own(taken.size());
  tbb::parallel_for(std::size_t{0}, taken.size(), [&](std::size_t at) {
    const Part& part = taken[at];
    const std::uint64_t first = chunks[part.chunk].first_letter;
    const std::uint64_t letters = database.letters_of(part.chunk);
    own[at] = {first + letters * part.index / part.count, first + letters * (part.index + 1) / part.count};
  });
  return make_pieces(database, std::move(own), total / shards / kLongRecordsPerShard);
}

}  // namespace shardblast
