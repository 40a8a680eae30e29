#include "search/slab_layout.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "database/letters.hpp"

namespace shardblast {
namespace {

using kernels::kHaloBases;

/// The piece of `firsts` in which `value` lies.
std::size_t piece_of(const std::vector<std::uint64_t>& firsts, std::uint64_t value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(firsts, value) - firsts.begin()) - 1;
}

bool holds_proteins(const SlabPlan& plan) { return plan.database->index().molecule == Molecule::kProtein; }

const Chunk& chunk_at(const SlabPlan& plan, std::size_t piece) {
  return plan.database->index().chunks[plan.chunks[piece]];
}

/// Where a piece's own letters start in the slab.
std::uint64_t first_position(const SlabPlan& plan, std::size_t piece) {
  return holds_proteins(plan) ? plan.first_bytes[piece] : 4 * plan.first_bytes[piece] + kHaloBases;
}

/// A DNA record that starts in an earlier chunk is entered just before this one, in the halo.
void fill_bounds(const SlabPlan& plan, std::size_t piece, std::vector<std::uint32_t>& bounds) {
  const Chunk& chunk = chunk_at(plan, piece);
  const auto stored = plan.database->read_all<std::uint64_t>(plan.chunks[piece], ChunkArray::kRecordBounds);
  const std::uint64_t first = first_position(plan, piece);
  for (std::size_t entry = holds_proteins(plan) ? 1 : 0; entry <= chunk.records; ++entry) {
    const std::uint64_t letter = stored.at(entry);
    bounds[plan.first_entries[piece] + entry] = static_cast<std::uint32_t>(
        letter < chunk.first_letter ? first - 1 : first + letter - chunk.first_letter);
  }
}

void read_piece(const SlabPlan& plan, std::size_t piece, std::uint64_t offset,
                std::span<std::uint8_t> bytes) {
  if (holds_proteins(plan)) {
    plan.database->read(plan.chunks[piece], ChunkArray::kLetters, offset, std::as_writable_bytes(bytes));
  } else {
    read_packed_bases(*plan.database,
                      static_cast<std::int64_t>(chunk_at(plan, piece).first_letter + 4 * offset) - kHaloBases,
                      bytes);
  }
}

}  // namespace

std::uint64_t slab_bytes_of(const Chunk& chunk, Molecule molecule) {
  if (molecule == Molecule::kProtein) return chunk.letters;
  return round_up<std::uint64_t>(chunk.letters + 2 * kHaloBases, kernels::kWordBases) / 4;
}

void SlabPlan::add(std::size_t chunk) {
  const Index& index = database->index();
  chunks.push_back(chunk);
  first_entries.push_back(entries() + index.chunks[chunk].records + (holds_proteins(*this) ? 0 : 1));
  first_bytes.push_back(bytes() + slab_bytes_of(index.chunks[chunk], index.molecule));
}

kernels::SlabSource SlabPlan::source() const {
  kernels::SlabSource source{
      .bytes = bytes(), .bounds = std::vector<std::uint32_t>(entries() + (holds_proteins(*this) ? 1 : 0))};
  tbb::parallel_for(std::size_t{0}, chunks.size(), [&](std::size_t piece) {
    fill_bounds(*this, piece, source.bounds);
    static_cast<void>(database->array_bytes(chunks[piece], ChunkArray::kLetters));  // looks it up now
  });
  source.read = [this](std::uint64_t offset, std::span<std::uint8_t> rest) {
    for (std::size_t piece = piece_of(first_bytes, offset); !rest.empty(); ++piece) {
      const auto part = rest.first(std::min(rest.size(), first_bytes[piece + 1] - offset));
      read_piece(*this, piece, offset - first_bytes[piece], part);
      offset += part.size();
      rest = rest.subspan(part.size());
    }
  };
  return source;
}

std::uint64_t LoadedSlab::ordinal(std::uint32_t subject) const {
  const std::size_t piece = piece_of(plan->first_entries, subject);
  return chunk_at(*plan, piece).first_record + subject - plan->first_entries[piece];
}

std::uint64_t LoadedSlab::ordinal_near(std::uint32_t position) const {
  const std::size_t piece = piece_of(plan->first_bytes, position / 4);
  const auto ends = std::span(bounds).subspan(plan->first_entries[piece] + 1, chunk_at(*plan, piece).records);
  return chunk_at(*plan, piece).first_record +
         static_cast<std::uint64_t>(std::ranges::upper_bound(ends, position) - ends.begin());
}

std::optional<BasePlace> LoadedSlab::locate_base(std::uint32_t position) const {
  const std::size_t piece = piece_of(plan->first_bytes, position / 4);
  const Chunk& chunk = chunk_at(*plan, piece);
  const std::uint64_t first = first_position(*plan, piece);
  if (position < first || position >= first + chunk.letters) return std::nullopt;
  const std::uint64_t ordinal = ordinal_near(position);
  const std::uint64_t record = ordinal - chunk.first_record;
  return BasePlace{ordinal, chunk.first_letter + position - first,
                   record == chunk.records || bounds[plan->first_entries[piece] + record] < first};
}

}  // namespace shardblast
