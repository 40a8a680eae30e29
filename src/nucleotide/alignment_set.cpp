#include "nucleotide/alignment_set.hpp"

#include <algorithm>

#include "align/hsp_rules.hpp"

namespace shardblast {

void AlignmentSet::add(Alignment alignment) {
  const std::size_t index = alignments_.size();
  begins_.emplace(alignment.begin.diagonal(), index);
  ends_.emplace(alignment.end.diagonal(), index);
  walk(alignment, [&](Point at, const kernels::Run& run) {
    if (run.step == kernels::Step::kPair)
      runs_.insert({{at.diagonal(), at.query + run.length}, {at.query, index}});
  });
  alignments_.push_back(std::move(alignment));
}

bool AlignmentSet::contains(const Alignment& inner) const {
  const auto near = [&](const std::multimap<Diagonal, std::size_t>& edges, Diagonal diagonal) {
    return std::any_of(
        edges.upper_bound(diagonal - separation_), edges.lower_bound(diagonal + separation_),
        [&](const auto& edge) { return shardblast::contains(alignments_[edge.second], inner); });
  };
  return near(begins_, inner.begin.diagonal()) || near(ends_, inner.end.diagonal());
}

const Alignment* AlignmentSet::through(Point pair) const {
  const auto run = runs_.upper_bound({pair.diagonal(), pair.query});
  const bool found =
      run != runs_.end() && run->first.first == pair.diagonal() && run->second.query_begin <= pair.query;
  return found ? &alignments_[run->second.alignment] : nullptr;
}

}  // namespace shardblast
