// The arithmetic of Smith-Waterman's three forms, on the cells in one register.
#pragma once

#include <cstdint>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels::cuda {

struct PackedCells {
  static constexpr unsigned kSubjects = 2;
  static __host__ __device__ std::uint32_t all(int value) {
    return (static_cast<std::uint32_t>(value) & 0xffff) * 0x10001;
  }
  static __device__ int part(std::uint32_t cells, unsigned index) {
    return static_cast<int>(cells >> 16 * index & 0xffff);
  }
  static __device__ std::uint32_t add_scores(std::uint32_t cells, const std::uint32_t (&words)[kSubjects],
                                             unsigned byte) {
    // Bit 3 of a selector's nibble gives the sign of the chosen byte, which __byte_perm() does not offer.
    std::uint32_t scores = 0;
    asm("prmt.b32 %0, %1, %2, %3;"
        : "=r"(scores)
        : "r"(words[0]), "r"(words[1]), "r"(0xc480 + byte * 0x1111));
    return cells + scores;
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return __vimax3_s16x2(a, b, c);
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return __viaddmax_s16x2(a, b, c);
  }
};

/// For GPUs without DPX. Halves that are not negative order like 16-bit integers, subnormals included, so
/// only the maxima are floating point.
struct HalfCells : PackedCells {
  /// A negative value borrows from the upper cell, as a 32-bit addition needs.
  static __host__ __device__ std::uint32_t all(int value) {
    return static_cast<std::uint32_t>(value) * 0x10001;
  }
  static __device__ std::uint32_t max2(std::uint32_t a, std::uint32_t b) {
#if __CUDA_ARCH__ >= 800
    std::uint32_t result = 0;
    asm("max.f16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
#else
    return __vmaxs2(a, b);
#endif
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return max2(max2(a, b), c);
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return max2(a + b, c);
  }
};

struct WideCells {
  static constexpr unsigned kSubjects = 1;
  static __host__ __device__ std::uint32_t all(int value) { return static_cast<std::uint32_t>(value); }
  static __device__ int part(std::uint32_t cells, unsigned /*index*/) { return static_cast<int>(cells); }
  static __device__ std::uint32_t add_scores(std::uint32_t cells, const std::uint32_t (&words)[kSubjects],
                                             unsigned byte) {
    return all(__dp4a(part(words[0], 0), 1 << 8 * byte, part(cells, 0)));
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return all(__vimax3_s32(part(a, 0), part(b, 0), part(c, 0)));
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return all(__viaddmax_s32(part(a, 0), part(b, 0), part(c, 0)));
  }
};

/// Made on the host, so that they reach the loop as constants and not through registers.
struct GapCells {
  template <class Cells>
  static GapCells of(GapCosts gaps) {
    return {Cells::all(gaps.first()), Cells::all(gaps.extend), Cells::all(-gaps.extend),
            Cells::all(gaps.first() + gaps.extend)};
  }

  std::uint32_t first;
  std::uint32_t extend;
  std::uint32_t less_extend;
  std::uint32_t bias;
};

}  // namespace shardblast::kernels::cuda
