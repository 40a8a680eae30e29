// The queries' seeds in a hash table, as the CPU and the GPU hold it. Each entry carries the classes around
// its seed as bit planes, so a chance match is dismissed with a few logic operations and no further load.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "kernels/protein_scan/joined_profiles.hpp"
#include "kernels/spaced_filter/contract.hpp"

namespace shardblast::kernels {

/// The classes of 32 residues, from kSeedLead before a position: bit i of plane p is bit p of the i-th class.
struct ClassPlanes {
  std::uint32_t low = 0;
  std::uint32_t middle = 0;
  std::uint32_t high = 0;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t differences(const ClassPlanes& other) const {
    return (low ^ other.low) | (middle ^ other.middle) | (high ^ other.high);
  }

  /// Shapes, here, are shifted by kSeedLead.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool has_three_classes(std::uint32_t shape) const {
    for (int removed = 0; removed < 2; ++removed) {
      const std::uint32_t first = shape & (0 - shape);
      const auto spread = [&](std::uint32_t plane) { return (plane & first) != 0 ? UINT32_MAX : 0; };
      shape &= differences({spread(low), spread(middle), spread(high)});
    }
    return shape != 0;
  }
};

struct SeedWindow {
  ClassPlanes classes;
  std::uint32_t unseeded = UINT32_MAX;

  /// Moves on by one residue, whose seed_code() this is.
  SHARDBLAST_HOST_DEVICE void push(std::uint32_t code) {
    classes = {classes.low >> 1 | code << 31, classes.middle >> 1 | code >> 1 << 31,
               classes.high >> 1 | code >> 2 << 31};
    unseeded = unseeded >> 1 | code >> 3 << 31;
  }

  /// The window's last residue is this far after its position.
  static constexpr int kAhead = 31 - kSeedLead;

  SHARDBLAST_HOST_DEVICE static SeedWindow at(const Letter* letters, std::uint32_t length,
                                              std::int64_t position) {
    SeedWindow window;
    for (int offset = -kSeedLead; offset <= kAhead; ++offset)
      window.push(seed_code(letters, length, position + offset));
    return window;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_indexed(std::uint32_t shape) const {
    return (unseeded & shape) == 0 && classes.has_three_classes(shape);
  }
};

struct alignas(16) SeedEntry {
  ClassPlanes classes;
  std::uint32_t position : 28;  ///< among the joined letters
  std::uint32_t least : 4;      ///< its query's least_agreeing()

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool passes_with(const ClassPlanes& subject,
                                                        std::uint32_t shape) const {
    const std::uint32_t different = classes.differences(subject);
#ifdef __CUDA_ARCH__
    const int count = __popc(different);
#else
    const int count = std::popcount(different);
#endif
    return count + static_cast<int>(least) <= 32 && (different & shape) == 0;
  }
};

struct QuerySpan {
  std::uint32_t start;
  std::uint32_t length;
  std::int32_t filter_term;
};

/// Queries start at multiples of this among the joined letters.
inline constexpr std::uint32_t kOwnedLetters = 16;
static_assert(kMostSpacedLetters * kOwnedLetters < 1 << 28);

struct JoinedQueries {
  explicit JoinedQueries(std::span<const ScanQuery> queries);

  JoinedProfiles profiles;
  std::vector<std::uint32_t> owners;  ///< the query of every kOwnedLetters letters
  std::vector<QuerySpan> spans;
};

/// Each shape has buckets of its own.
struct SeedBuckets {
  SeedBuckets(std::uint32_t shape_count, std::size_t query_letters);

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t count() const { return shape_count << bits; }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t of(const ClassPlanes& classes,
                                                        std::uint32_t shape) const {
    const auto picked = [&](std::uint32_t plane) { return (plane & shapes[shape]) >> kSeedLead; };
    const std::uint32_t hash = picked(classes.low) * 0x9E3779B1 + picked(classes.middle) * 0x85EBCA6B +
                               picked(classes.high) * 0xC2B2AE35;
    return shape << bits | hash >> (32 - bits);
  }

  std::uint32_t shape_count;
  std::uint32_t bits;
  std::uint32_t shapes[kSeedShapes.size()] = {};  ///< shifted by kSeedLead
};

}  // namespace shardblast::kernels
