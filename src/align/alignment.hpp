#pragma once

#include <compare>
#include <cstdint>

#include "kernels/extend/contract.hpp"

namespace shardblast {

/// A query letter and a subject letter, from 0; or the edges before them.
struct Point {
  std::uint64_t query = 0;
  std::uint64_t subject = 0;

  [[nodiscard]] std::int64_t diagonal() const { return static_cast<std::int64_t>(subject - query); }
  auto operator<=>(const Point&) const = default;
};

struct Alignment {
  std::int64_t score = 0;
  Point begin;
  Point end;
  /// The pair from which it grew, and from which it is aligned again with other scores.
  Point seed;
  kernels::Path path;      ///< empty if only the score was wanted
  std::uint8_t frame = 0;  ///< the query's strand, where alignments of both are mixed
};

/// For an alignment of parts that start at `origin`.
inline Alignment moved(Alignment alignment, Point origin) {
  for (Point* point : {&alignment.begin, &alignment.end, &alignment.seed})
    *point = {point->query + origin.query, point->subject + origin.subject};
  return alignment;
}

/// Two sequences, and how to score them.
struct Pairing {
  Letters query;
  Letters subject;
  const ScoreMatrix* matrix;
  GapCosts gaps;
};

/// Calls `visit(point, run)` for each run, with the point where it starts.
template <class Visit>
void walk(const Alignment& alignment, const Visit& visit) {
  Point at = alignment.begin;
  for (const kernels::Run& run : alignment.path) {
    visit(at, run);
    if (run.step != kernels::Step::kSubjectOnly) at.query += run.length;
    if (run.step != kernels::Step::kQueryOnly) at.subject += run.length;
  }
}

}  // namespace shardblast
