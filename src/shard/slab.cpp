#include "shard/slab.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "database/letters.hpp"

namespace shardblast {
namespace {

/// The piece of `firsts` in which `value` lies.
std::size_t piece_of(const std::vector<std::uint64_t>& firsts, std::uint64_t value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(firsts, value) - firsts.begin()) - 1;
}

bool holds_proteins(const SlabPlan& plan) { return plan.database->index().molecule == Molecule::kProtein; }

/// DNA that ends exactly where a chunk does may be entered in the next one.
std::size_t last_chunk_of(const Index& index, const Piece& piece) {
  const std::size_t of_letters = index.chunk_of_letter(piece.first_letter + piece.letters - 1);
  if (piece.records == 0) return of_letters;
  return std::max(of_letters, index.chunk_of_record(piece.first_record + piece.records - 1));
}

/// For the records of a piece that end in one chunk. A DNA record that starts before the piece is entered
/// just before it, in the halo.
void fill_bounds(const SlabPlan& plan, std::size_t number, std::size_t chunk_number,
                 std::vector<std::uint32_t>& bounds) {
  const Piece& piece = plan.pieces[number];
  const Chunk& chunk = plan.database->index().chunks[chunk_number];
  const std::uint64_t begin = std::max(piece.first_record, chunk.first_record);
  const std::uint64_t end = std::min(piece.first_record + piece.records, chunk.first_record + chunk.records);
  const std::vector<std::uint64_t> stored = plan.database->bounds(chunk_number, begin, end - begin);
  const std::uint64_t first = plan.first_position(number);
  const bool starts_piece = !holds_proteins(plan) && chunk.first_letter <= piece.first_letter;
  for (std::size_t entry = starts_piece ? 0 : 1; entry < stored.size(); ++entry) {
    const std::uint64_t position =
        stored[entry] < piece.first_letter ? first - 1 : first + stored[entry] - piece.first_letter;
    bounds[plan.first_entries[number] + begin - piece.first_record + entry] =
        static_cast<std::uint32_t>(position);
  }
}

void read_piece(const SlabPlan& plan, std::size_t number, std::uint64_t offset,
                std::span<std::uint8_t> bytes) {
  const Piece& piece = plan.pieces[number];
  if (holds_proteins(plan)) {
    read_letters(*plan.database, piece.first_letter + offset, bytes);
  } else {
    read_packed_bases(*plan.database,
                      static_cast<std::int64_t>(piece.first_letter + 4 * offset) - plan.halo_bases, bytes);
  }
}

}  // namespace

std::uint64_t slab_bytes_of(const Piece& piece, Molecule molecule, std::uint32_t halo_bases) {
  if (molecule == Molecule::kProtein) return piece.letters;
  return round_up<std::uint64_t>(piece.letters + std::uint64_t{2} * halo_bases, kernels::kWordBases) / 4;
}

void SlabPlan::add(const Piece& piece) {
  pieces.push_back(piece);
  first_entries.push_back(entries() + piece.records + (holds_proteins(*this) ? 0 : 1));
  first_bytes.push_back(bytes() + slab_bytes_of(piece, database->index().molecule, halo_bases));
}

std::uint64_t SlabPlan::first_position(std::size_t piece) const {
  return holds_proteins(*this) ? first_bytes[piece] : 4 * first_bytes[piece] + halo_bases;
}

kernels::SlabSource SlabPlan::source() const {
  kernels::SlabSource source{
      .bytes = bytes(), .bounds = std::vector<std::uint32_t>(entries() + (holds_proteins(*this) ? 1 : 0))};
  tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t piece) {
    const Index& index = database->index();
    tbb::parallel_for(index.chunk_of_letter(pieces[piece].first_letter),
                      last_chunk_of(index, pieces[piece]) + 1, [&](std::size_t chunk) {
                        fill_bounds(*this, piece, chunk, source.bounds);
                        database->prepare(chunk);
                      });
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
  return plan->pieces[piece].first_record + subject - plan->first_entries[piece];
}

std::uint64_t LoadedSlab::ordinal_near(std::uint32_t position) const {
  const std::size_t piece = piece_of(plan->first_bytes, position / 4);
  const auto ends = std::span(bounds).subspan(plan->first_entries[piece] + 1, plan->pieces[piece].records);
  return plan->pieces[piece].first_record +
         static_cast<std::uint64_t>(std::ranges::upper_bound(ends, position) - ends.begin());
}

std::optional<BasePlace> LoadedSlab::locate_base(std::uint32_t position) const {
  const std::size_t piece = piece_of(plan->first_bytes, position / 4);
  const Piece& own = plan->pieces[piece];
  const std::uint64_t first = plan->first_position(piece);
  if (position < first || position >= first + own.letters) return std::nullopt;
  const std::uint64_t ordinal = ordinal_near(position);
  const std::uint64_t record = ordinal - own.first_record;
  return BasePlace{ordinal, own.first_letter + position - first,
                   record == own.records || bounds[plan->first_entries[piece] + record] < first};
}

}  // namespace shardblast
