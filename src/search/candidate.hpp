// The plain data that passes between the steps of a search.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cluster/top_k.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// A subject that may be among a query's hits. Once aligned, it carries its hit.
struct Candidate {
  HitOrder key;  ///< what it is sure of
  /// As HitOrder::badness(): the best that alignment could make of it, if that is better than the key.
  std::uint64_t hope = UINT64_MAX;
  std::string payload;  ///< the program's own, from pack()

  [[nodiscard]] std::uint64_t ordinal() const { return key.ordinal(); }
  /// In memory.
  [[nodiscard]] std::uint64_t bytes() const {
    return sizeof *this + (payload.empty() ? 0 : payload.size() + 16);
  }
};

/// One for each query.
using CandidateLists = std::vector<std::vector<Candidate>>;

std::uint64_t bytes_of(std::span<const Candidate> candidates);

/// A candidate whose key is exact, and whose payload is the hit. It must have an HSP.
Candidate to_candidate(const Hit& hit);
Hit to_hit(const Candidate& candidate);

/// Sorts, and cuts to `k`.
void keep_best(std::vector<Candidate>& candidates, std::size_t k);

/// Fails if one query's candidates or hits take more than a rank can hold.
void require_room_for_query(std::uint64_t bytes, std::uint64_t room);

}  // namespace shardblast
