#include "scoring/length_adjustment.hpp"

#include <algorithm>
#include <ranges>

namespace shardblast {

EffectiveSpace adjust_lengths(const ScoreScale& scale, const SearchSpace& space, std::uint64_t query_length) {
  const auto m = static_cast<double>(query_length);
  const auto cells_without = [&](std::uint64_t edge) {
    return (m - static_cast<double>(edge)) *
           std::max(1.0, space.letters - space.sequences * static_cast<double>(edge));
  };
  const auto fits = [&](std::uint64_t edge) {
    const double starts = scale.k * cells_without(edge);
    return starts >= std::max(m, space.letters) &&
           static_cast<double>(edge) <= scale.alpha / scale.lambda * std::log(starts) + scale.beta;
  };
  const auto edges = std::views::iota(std::uint32_t{1},
                                      static_cast<std::uint32_t>(std::max<std::uint64_t>(query_length, 1)));
  const auto edge = static_cast<std::uint64_t>(std::ranges::partition_point(edges, fits) - edges.begin());
  return {edge, space.fixed.value_or(cells_without(edge))};
}

}  // namespace shardblast
