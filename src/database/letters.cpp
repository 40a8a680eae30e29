#include "database/letters.hpp"

#include <algorithm>

#include "database/base_packing.hpp"

namespace shardblast {
namespace {

/// Calls `visit(chunk, first letter within it, letters before it in the span, count)` for each part of a
/// span.
template <class Visit>
void for_each_part(const Index& index, RecordSpan span, const Visit& visit) {
  auto chunk = std::ranges::upper_bound(index.chunks, span.first_letter, {}, &Chunk::first_letter) - 1;
  for (std::uint64_t done = 0; done < span.length && chunk != index.chunks.end(); ++chunk) {
    const std::uint64_t first = span.first_letter + done - chunk->first_letter;
    if (first >= chunk->letters) continue;
    const std::uint64_t count = std::min(span.length - done, chunk->letters - first);
    visit(static_cast<std::size_t>(chunk - index.chunks.begin()), first, done, count);
    done += count;
  }
}

/// Writes the ambiguity codes over a chunk's letters from `first` on.
void restore_ambiguities(const Database& database, std::size_t chunk, std::uint64_t first,
                         std::span<Letter> letters) {
  constexpr std::uint64_t kRunsAtOnce = 256;
  const std::uint64_t total = database.array_bytes(chunk, ChunkArray::kAmbiguities) / sizeof(AmbiguityRun);
  const auto read_runs = [&](std::uint64_t from, std::uint64_t most) {
    std::vector<AmbiguityRun> runs(std::min(most, total - from));
    database.read(chunk, ChunkArray::kAmbiguities, from * sizeof(AmbiguityRun),
                  std::as_writable_bytes(std::span(runs)));
    return runs;
  };
  std::uint64_t low = 0;
  for (std::uint64_t high = total; high - low > kRunsAtOnce;) {
    const std::uint64_t middle = (low + high) / 2;
    (read_runs(middle, 1).front().start <= first ? low : high) = middle;
  }
  for (; low < total; low += kRunsAtOnce) {
    for (const AmbiguityRun& run : read_runs(low, kRunsAtOnce)) {
      if (run.start >= first + letters.size()) return;
      const std::uint64_t end = std::min<std::uint64_t>(run.start + run.length, first + letters.size());
      for (std::uint64_t at = std::max<std::uint64_t>(run.start, first); at < end; ++at)
        letters[at - first] = static_cast<Letter>(run.code);
    }
  }
}

}  // namespace

void read_packed_bases(const Database& database, std::int64_t first, std::span<std::uint8_t> packed) {
  const auto skipped = std::min<std::uint64_t>(first < 0 ? -first : 0, 4 * packed.size());
  std::uint64_t filled = skipped;
  std::ranges::fill(packed.first(divide_up<std::uint64_t>(skipped, 4)), 0);
  const RecordSpan span{static_cast<std::uint64_t>(std::max<std::int64_t>(first, 0)),
                        4 * packed.size() - skipped};
  for_each_part(database.index(), span,
                [&](std::size_t chunk, std::uint64_t from, std::uint64_t done, std::uint64_t count) {
                  const std::uint64_t to = skipped + done;
                  const auto bytes = divide_up<std::uint64_t>(from % 4 + count, 4);
                  if (from % 4 == 0 && to % 4 == 0) {
                    database.read(chunk, ChunkArray::kLetters, from / 4,
                                  std::as_writable_bytes(packed.subspan(to / 4, bytes)));
                  } else {
                    std::vector<std::uint8_t> unaligned(bytes);
                    database.read(chunk, ChunkArray::kLetters, from / 4,
                                  std::as_writable_bytes(std::span(unaligned)));
                    copy_bases(unaligned, from % 4, packed, to, count);
                  }
                  filled = to + count;
                });
  std::ranges::fill(packed.subspan(divide_up<std::uint64_t>(filled, 4)), 0);
}

std::vector<Letter> read_letters(const Database& database, RecordSpan span) {
  const bool is_protein = database.index().molecule == Molecule::kProtein;
  std::vector<Letter> letters(is_protein ? span.length : divide_up<std::uint64_t>(span.length, 4));
  if (!is_protein) {
    read_packed_bases(database, static_cast<std::int64_t>(span.first_letter), letters);
    letters = unpack_bases(letters);
    letters.resize(span.length);
  }
  for_each_part(database.index(), span,
                [&](std::size_t chunk, std::uint64_t from, std::uint64_t done, std::uint64_t count) {
                  const auto part = std::span(letters).subspan(done, count);
                  if (is_protein) {
                    database.read(chunk, ChunkArray::kLetters, from, std::as_writable_bytes(part));
                  } else {
                    restore_ambiguities(database, chunk, from, part);
                  }
                });
  return letters;
}

}  // namespace shardblast
