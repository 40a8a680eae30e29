#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "cluster/message.hpp"
#include "cluster/world.hpp"

namespace shardblast {

/// Sends each item to the rank that is to align its pair of query and subject. Any rank can read any record,
/// so this evens out hits that crowd in one shard. A query goes to a few ranks only, as each prepares it
/// anew.
template <class T>
std::vector<T> deal_pairs(World& world, std::vector<T> items, std::size_t queries) {
  if (world.size() == 1) return items;
  const auto ranks = static_cast<std::size_t>(world.size());
  const std::size_t spread =
      std::min(ranks, std::max<std::size_t>(16, ranks / std::max<std::size_t>(queries, 1)));
  std::vector<std::vector<T>> outgoing(ranks);
  for (const T& item : items) {
    const std::uint64_t scattered = item.ordinal() * 0x9E3779B97F4A7C15 >> 32;
    outgoing[(item.query() * (spread + 1) + scattered % spread) % ranks].push_back(item);
  }
  items = {};
  std::vector<std::string> messages;
  messages.reserve(ranks);
  for (std::vector<T>& list : outgoing) messages.push_back(pack(std::move(list)));
  for (const std::string& message : world.exchange(std::move(messages))) {
    std::ranges::copy(unpack<std::vector<T>>(message), std::back_inserter(items));
  }
  return items;
}

}  // namespace shardblast
