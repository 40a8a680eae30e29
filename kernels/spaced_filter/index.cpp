#include "kernels/spaced_filter/index.hpp"

#include <algorithm>

namespace shardblast::kernels {

JoinedQueries::JoinedQueries(std::span<const ScanQuery> queries) : profiles(queries, shifted_by(0)) {
  for (const ScanQuery& query : queries) {
    const auto number = static_cast<std::uint32_t>(spans.size());
    spans.push_back({static_cast<std::uint32_t>(profiles.size()),
                     static_cast<std::uint32_t>(query.profile.size()), query.filter_term.value()});
    profiles.place(query.profile, profiles.size());
    profiles.grow_to(round_up<std::size_t>(profiles.size(), kOwnedLetters));
    owners.resize(profiles.size() / kOwnedLetters, number);
  }
}

SeedBuckets::SeedBuckets(std::uint32_t count, std::size_t query_letters)
    // Two buckets or more for each letter, up to twice the seeds that there can be.
    : shape_count(count), bits(std::clamp<std::uint32_t>(std::bit_width(query_letters) + 1, 10, 22)) {
  std::ranges::transform(kSeedShapes, shapes, [](std::uint32_t shape) { return shape << kSeedLead; });
}

}  // namespace shardblast::kernels
