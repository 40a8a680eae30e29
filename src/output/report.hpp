// What a format is given of one query.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/alphabet.hpp"
#include "scoring/length_adjustment.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// A query's hits, best first. Where they are very many, only a run of them is unpacked at a time: a
/// reference to one lasts until another is asked for.
class HitList {
 public:
  /// Returns one or more hits, from this one on.
  using Read = std::function<std::vector<Hit>(std::size_t first)>;

  struct Iterator {
    const HitList* list;
    std::size_t at;

    const Hit& operator*() const { return (*list)[at]; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };

  HitList() = default;
  explicit HitList(std::vector<Hit> hits) : size_(hits.size()), held_(std::move(hits)) {}
  HitList(std::size_t size, Read read) : size_(size), read_(std::move(read)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size_}; }

  const Hit& operator[](std::size_t at) const {
    if (at < first_ || at >= first_ + held_.size()) {
      held_ = read_(at);
      first_ = at;
    }
    return held_[at - first_];
  }

 private:
  std::size_t size_ = 0;
  Read read_;
  mutable std::size_t first_ = 0;
  mutable std::vector<Hit> held_;
};

/// As QueryResult.
struct QueryReport {
  std::uint64_t ordinal = 0;
  std::uint64_t length = 0;
  std::string title;
  HitList hits;
  std::vector<FrameMasks> masks;
  Letters letters;                      ///< those that were searched, perhaps with kLowerCase
  std::uint64_t skipped = 0;            ///< the letters before them
  std::optional<EffectiveSpace> space;  ///< if an archive states it
  ProfileRound round;
};

}  // namespace shardblast
