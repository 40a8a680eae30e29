// Identifiers that are looked up together.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/lazy.hpp"

namespace shardblast {

/// Safe from many threads.
class KeySet {
 public:
  /// Sorted numbers; nothing where there is no index to ask.
  using Found = std::optional<std::vector<std::uint64_t>>;

  /// They are those of seq_id_key(), sorted, and must outlive the set.
  explicit KeySet(std::vector<std::string_view> keys) : keys_(std::move(keys)) {}

  [[nodiscard]] std::span<const std::string_view> all() const { return keys_; }
  [[nodiscard]] bool contains(std::string_view key) const;
  /// Whether it has any of SeqId::keys() for a header's first word.
  [[nodiscard]] bool names(std::string_view word) const;

  /// Calls `find` only the first time, since many chunks may share an index.
  const Found& once_for(const std::string& index, const std::function<Found()>& find) const;

 private:
  std::vector<std::string_view> keys_;
  mutable std::mutex adding_;
  mutable std::map<std::string, Lazy<Found>> found_;
};

}  // namespace shardblast
