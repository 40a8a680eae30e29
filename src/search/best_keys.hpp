#pragma once

#include <algorithm>
#include <vector>

#include "cluster/top_k.hpp"

namespace shardblast {

/// Adds to a list that must keep its best `k`, in room for twice that many.
inline void add_candidate(std::vector<RankKey>& keys, const RankKey& key, std::size_t k) {
  keys.push_back(key);
  if (keys.size() < 2 * k) return;
  const auto cut = keys.begin() + static_cast<std::ptrdiff_t>(k);
  std::ranges::nth_element(keys, cut);
  keys.erase(cut, keys.end());
}

}  // namespace shardblast
