#include "output/coverage.hpp"

#include <algorithm>
#include <boost/icl/interval_set.hpp>

namespace shardblast {
namespace {

using Positions = boost::icl::interval_set<std::uint64_t>;

Positions::interval_type between(std::uint64_t a, std::uint64_t b) {
  return Positions::interval_type::closed(std::min(a, b), std::max(a, b));
}

/// The query's base that faces this one of the subject, or the last before its gap.
std::uint64_t facing(const Hsp& hsp, std::uint64_t subject) {
  std::uint64_t left = std::max(subject, hsp.subject_start) - std::min(subject, hsp.subject_start) + 1;
  std::uint64_t query = hsp.query_start - 1;
  for (std::size_t at = 0; left > 0; ++at) {
    query += static_cast<int>(hsp.query_row.at(at) != '-');
    left -= static_cast<int>(hsp.subject_row.at(at) != '-');
  }
  return query;
}

}  // namespace

std::uint64_t covered_letters(const Hsp& hsp) {
  return std::max(hsp.query_start, hsp.query_end) - std::min(hsp.query_start, hsp.query_end) + 1;
}

std::uint64_t covered_letters(const Hit& hit) {
  Positions query;
  for (const Hsp& hsp : hit.hsps) query += between(hsp.query_start, hsp.query_end);
  return query.size();
}

std::uint64_t uniquely_covered_bases(const Hit& hit) {
  Positions query;
  Positions subject;
  for (const Hsp& hsp : hit.hsps) {
    const auto range = between(hsp.subject_start, hsp.subject_end);
    Positions fresh(range);
    fresh -= subject & range;
    for (const auto& part : fresh)
      query += between(facing(hsp, boost::icl::first(part)), facing(hsp, boost::icl::last(part)));
    subject += range;
  }
  return query.size();
}

}  // namespace shardblast
