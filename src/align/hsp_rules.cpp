#include "align/hsp_rules.hpp"

namespace shardblast {

bool share_a_pair(const Alignment& first, const Alignment& second) {
  if (first.end.query <= second.begin.query || second.end.query <= first.begin.query ||
      first.end.subject <= second.begin.subject || second.end.subject <= first.begin.subject) {
    return false;
  }
  bool shared = false;
  walk(first, [&](Point a, const kernels::Run& run_a) {
    if (shared || run_a.step != kernels::Step::kPair) return;
    walk(second, [&](Point b, const kernels::Run& run_b) {
      shared = shared || (run_b.step == kernels::Step::kPair && a.diagonal() == b.diagonal() &&
                          a.query < b.query + run_b.length && b.query < a.query + run_a.length);
    });
  });
  return shared;
}

}  // namespace shardblast
