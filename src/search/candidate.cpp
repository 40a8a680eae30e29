#include "search/candidate.hpp"

#include <algorithm>

#include "cluster/message.hpp"
#include "support/fail.hpp"

namespace shardblast {

std::uint64_t bytes_of(std::span<const Candidate> candidates) {
  std::uint64_t bytes = 0;
  for (const Candidate& candidate : candidates) bytes += candidate.bytes();
  return bytes;
}

Candidate to_candidate(const Hit& hit) {
  return {.key = {hit.hsps.front().evalue, hit.hsps.front().score, hit.ordinal}, .payload = pack(hit)};
}

Hit to_hit(const Candidate& candidate) { return unpack<Hit>(candidate.payload); }

void keep_best(std::vector<Candidate>& candidates, std::size_t k) {
  std::ranges::sort(candidates, {}, &Candidate::key);
  if (candidates.size() > k) candidates.resize(k);
}

void require_room_for_query(std::uint64_t bytes, std::uint64_t room) {
  if (bytes > room) {
    fail(Fault::kMemory,
         "the hits of one query need more than the {}M that they may have; raise -host_memory, or lower "
         "-max_target_seqs, -max_hsps or -evalue",
         room >> 20);
  }
}

}  // namespace shardblast
