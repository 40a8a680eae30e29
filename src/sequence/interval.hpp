#pragma once

#include <cstddef>

namespace shardblast {

/// Letters `begin` up to but not including `end`, from 0.
struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool operator==(const Interval&) const = default;
};

}  // namespace shardblast
