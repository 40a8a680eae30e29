// How pieces lie in a slab. Proteins follow each other. A piece of DNA has a halo of its neighbours' bases on
// both sides, whoever owns those, so that the scan sees the same around a seed wherever they are cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/block_filter/contract.hpp"
#include "kernels/dna/rules.hpp"
#include "shard/plan.hpp"

namespace shardblast {

/// Enough for every program: a piece's last tile reaches past it, and translation reads two words ahead.
inline constexpr std::uint32_t kSlabHaloBases =
    std::max<std::uint32_t>(3 * kernels::kSubjectWindow + 3 * kernels::kWordBases, kernels::kHaloBases);

/// Pieces that are loaded and scanned as one.
struct SlabPlan {
  const Database* database = nullptr;
  std::uint32_t halo_bases = 0;
  std::vector<Piece> pieces;
  /// For each piece and for the end: its first entry in the slab's bounds, and its first byte.
  std::vector<std::uint64_t> first_entries{0};
  std::vector<std::uint64_t> first_bytes{0};

  void add(const Piece& piece);
  [[nodiscard]] std::uint64_t entries() const { return first_entries.back(); }
  [[nodiscard]] std::uint64_t bytes() const { return first_bytes.back(); }
  /// Where a piece's own letters start in the slab.
  [[nodiscard]] std::uint64_t first_position(std::size_t piece) const;
  /// The plan must outlive it.
  [[nodiscard]] kernels::SlabSource source() const;
};

/// What a piece takes in a slab.
std::uint64_t slab_bytes_of(const Piece& piece, Molecule molecule, std::uint32_t halo_bases);

struct BasePlace {
  std::uint64_t ordinal;
  std::uint64_t letter;  ///< among all of the database's
  bool spans_pieces;     ///< its record does
};

struct LoadedSlab {
  const SlabPlan* plan = nullptr;
  std::vector<std::uint32_t> bounds;
  std::unique_ptr<kernels::Slab> content;

  // For proteins:
  [[nodiscard]] std::size_t size() const { return bounds.size() - 1; }
  [[nodiscard]] std::uint32_t length(std::uint32_t subject) const {
    return bounds[subject + 1] - bounds[subject];
  }
  [[nodiscard]] std::uint64_t ordinal(std::uint32_t subject) const;

  // For DNA:
  /// Nothing for a position in a halo.
  [[nodiscard]] std::optional<BasePlace> locate_base(std::uint32_t position) const;
  /// Records before this one end before the position.
  [[nodiscard]] std::uint64_t ordinal_near(std::uint32_t position) const;
};

}  // namespace shardblast
