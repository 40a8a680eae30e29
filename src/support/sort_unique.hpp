#pragma once

#include <algorithm>
#include <vector>

namespace shardblast {

template <class T>
void sort_unique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace shardblast
