#include "database/names/key_set.hpp"

#include <algorithm>

#include "database/names/seq_id.hpp"
#include "support/sort_unique.hpp"

namespace shardblast {

bool KeySet::contains(std::string_view key) const { return std::ranges::binary_search(keys_, key); }

bool KeySet::names(std::string_view word) const {
  const SeqId id = parse_seq_id(word);
  return std::ranges::any_of(id.keys(), [&](std::string_view key) { return contains(key); });
}

const KeySet::Found& KeySet::once_for(const std::string& index, const std::function<Found()>& find) const {
  std::unique_lock lock(adding_);
  const Lazy<Found>& own = found_[index];
  lock.unlock();
  return own.get([&] {
    Found found = find();
    if (found) sort_unique(*found);
    return found;
  });
}

}  // namespace shardblast
