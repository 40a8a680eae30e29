#include "search/title_cache.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>

namespace shardblast {
namespace {

constexpr std::uint64_t kBytesPerEntry = 96;
/// What a title is taken for until it is read. In nr, a record can have thousands of headers.
constexpr std::uint64_t kLongTitle = 4096;

}  // namespace

void TitleCache::expect(std::vector<std::uint64_t> ordinals) {
  if (bytes_ > room_ / 2) {
    titles_.clear();
    bytes_ = 0;
  }
  std::erase_if(ordinals, [&](std::uint64_t ordinal) { return titles_.contains(ordinal); });
  tbb::parallel_sort(ordinals);
  ordinals.erase(std::ranges::unique(ordinals).begin(), ordinals.end());
  for (std::span<const std::uint64_t> rest = ordinals; !rest.empty() && bytes_ + kLongTitle <= room_;) {
    const auto part = rest.first(std::min(rest.size(), (room_ - bytes_) / kLongTitle));
    for (auto ordinal = part.begin(); std::string& title : database_.titles(part)) {
      bytes_ += kBytesPerEntry + title.size();
      titles_.emplace(*ordinal++, std::move(title));
    }
    rest = rest.subspan(part.size());
  }
}

void TitleCache::fill(std::span<Hit* const> hits) const {
  std::vector<Hit*> lacking;
  for (Hit* hit : hits) {
    if (const auto known = titles_.find(hit->ordinal); known != titles_.end()) {
      hit->title = known->second;
    } else {
      lacking.push_back(hit);
    }
  }
  std::ranges::sort(lacking, {}, &Hit::ordinal);
  std::vector<std::uint64_t> ordinals(lacking.size());
  std::ranges::transform(lacking, ordinals.begin(), &Hit::ordinal);
  for (auto hit = lacking.begin(); std::string& title : database_.titles(ordinals))
    (*hit++)->title = std::move(title);
}

}  // namespace shardblast
