#include "kernels/spaced_filter/index.hpp"

#include <algorithm>

namespace shardblast::kernels {

JoinedQueries::JoinedQueries(std::span<const ScanQuery> queries) {
  for (const ScanQuery& query : queries) {
    const auto number = static_cast<std::uint32_t>(spans.size());
    spans.push_back({static_cast<std::uint32_t>(letters.size()),
                     static_cast<std::uint32_t>(query.letters.size()), query.filter_term.value()});
    letters.insert(letters.end(), query.letters.begin(), query.letters.end());
    letters.resize(round_up<std::size_t>(letters.size(), kOwnedLetters), kPadding);
    owners.resize(letters.size() / kOwnedLetters, number);
  }
}

SeedBuckets::SeedBuckets(std::uint32_t count, std::size_t query_letters)
    // Two buckets or more for each letter, up to twice the seeds that there can be.
    : shape_count(count), bits(std::clamp<std::uint32_t>(std::bit_width(query_letters) + 1, 10, 22)) {
  std::ranges::transform(kSeedShapes, shapes, [](std::uint32_t shape) { return shape << kSeedLead; });
}

}  // namespace shardblast::kernels
