// Packed DNA with its ambiguity codes, and two such sequences as an extension meets them.
#pragma once

#include <cstdint>

#include "kernels/common/order.hpp"
#include "kernels/common/packed_bases.hpp"

#ifdef __CUDA_ARCH__
#define SHARDBLAST_NO_UNROLL _Pragma("unroll 1")
#else
#define SHARDBLAST_NO_UNROLL
#endif

namespace shardblast::kernels {

/// Positions that hold one ambiguity code, or that are masked.
struct CodeRun {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t code;
};

/// Ascending, and without overlaps.
struct CodeRuns {
  const CodeRun* runs = nullptr;
  std::uint32_t count = 0;

  /// The first that ends after the position.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t after(std::uint32_t position) const {
    return first_not(count, [&](std::uint32_t at) { return runs[at].end <= position; });
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE CodeRuns meeting(std::uint32_t begin, std::uint32_t end) const {
    const std::uint32_t first = after(begin);
    if (first == count || runs[first].begin >= end) return {};
    return {runs + first,
            first_not(count - first, [&](std::uint32_t at) { return runs[first + at].begin < end; })};
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t letters_in(std::uint32_t begin,
                                                                std::uint32_t end) const {
    std::uint32_t letters = 0;
    for (std::uint32_t at = after(begin); at < count && runs[at].begin < end; ++at)
      letters += lesser(runs[at].end, end) - greater(runs[at].begin, begin);
    return letters;
  }
};

/// Under an ambiguity code, `packed` holds some base in its stead.
struct Bases {
  PackedBases packed;
  CodeRuns codes;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Letter letter(std::uint32_t position) const {
    if (const std::uint32_t at = codes.after(position); at < codes.count && codes.runs[at].begin <= position)
      return static_cast<Letter>(codes.runs[at].code);
    return packed.base(position);
  }

  /// How many of the `most` letters beside an edge come before the first ambiguity code.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t plain(std::uint32_t edge, bool backward,
                                                           std::uint32_t most) const {
    const std::uint32_t at = codes.after(edge);
    if (!backward) return at == codes.count ? most : lesser(most, greater(codes.runs[at].begin, edge) - edge);
    if (at < codes.count && codes.runs[at].begin < edge) return 0;
    return at == 0 ? most : lesser(most, edge - codes.runs[at - 1].end);
  }

  /// Writes the letters from `begin` to `end`.
  void unpack(std::uint32_t begin, std::uint32_t end, Letter* out) const;
};

/// The letters met when walking away from an edge.
struct BaseRay {
  Bases bases;
  std::uint32_t edge;
  std::uint32_t length;
};

struct BaseRays {
  static constexpr int kRowSize = 16;  ///< of their scores

  BaseRay query;
  BaseRay subject;
  bool backward;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Letter letter(const BaseRay& ray, std::uint32_t index) const {
    return ray.bases.letter(backward ? ray.edge - 1 - index : ray.edge + index);
  }

  /// The equal bases in a row after i letters of the query and j of the subject. A code equals nothing.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t matches(std::uint32_t i, std::uint32_t j) const {
    if (i >= query.length || j >= subject.length) return 0;
    std::uint32_t most = lesser(query.length - i, subject.length - j);
    const std::uint32_t q = backward ? query.edge - i : query.edge + i;
    const std::uint32_t s = backward ? subject.edge - j : subject.edge + j;
    std::uint32_t run = equal_bases(q, s);
    if (run == 0) return 0;
    if (query.bases.codes.count > 0) most = query.bases.plain(q, backward, most);
    if (subject.bases.codes.count > 0) most = subject.bases.plain(s, backward, most);
    for (std::uint32_t more = run; more == kWordBases && run < most; run += more)
      more = backward ? equal_bases(q - run, s - run) : equal_bases(q + run, s + run);
    return lesser(run, most);
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE BaseRays swapped() const { return {subject, query, backward}; }

 private:
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t equal_bases(std::uint32_t q, std::uint32_t s) const {
    return backward
               ? count_after(query.bases.packed.at(q - kWordBases) ^ subject.bases.packed.at(s - kWordBases))
               : count_before(query.bases.packed.at(q) ^ subject.bases.packed.at(s));
  }
};

/// How far an extension along two rays came.
struct Side {
  std::int64_t score = 0;
  std::uint32_t query = 0;  ///< letters
  std::uint32_t subject = 0;
  std::uint32_t identities = 0;  ///< only with a path

  // Of a greedy extension:
  std::uint32_t differences = 0;
  std::uint32_t first_run = 0;  ///< matches before the first difference
  /// The longest run of matches that it met, which need not be on its path; of equal ones, the first.
  struct Run {
    std::uint32_t query = 0;
    std::uint32_t subject = 0;
    std::uint32_t length = 0;
    bool operator==(const Run&) const = default;
  } run;

  bool operator==(const Side&) const = default;
};

}  // namespace shardblast::kernels
