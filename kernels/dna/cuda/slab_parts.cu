#include "kernels/dna/cuda/slab_parts.hpp"

#include <algorithm>

#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {
namespace {

using Stretch = SlabParts::Stretch;

__global__ void gather_words(const std::uint64_t* slab, const Stretch* stretches, std::uint32_t stretch_count,
                             std::uint32_t first, std::uint32_t count, std::uint64_t* words) {
  if (item_index() >= count) return;
  const std::uint32_t word = first + item_index();
  const Stretch stretch =
      stretches[first_not(stretch_count, [&](std::uint32_t at) { return stretches[at].in_copy <= word; }) -
                1];
  words[item_index()] = slab[stretch.in_slab + (word - stretch.in_copy)];
}

}  // namespace

PackedBases SlabParts::around(std::uint32_t position) const {
  const Stretch stretch =
      std::ranges::upper_bound(stretches, position / kWordBases, {}, &Stretch::in_slab)[-1];
  return {&words[stretch.in_copy], stretch.in_slab * kWordBases};
}

SlabParts SlabReader::read(const std::uint64_t* slab, std::vector<BaseRange> ranges) {
  std::ranges::sort(ranges, {}, &BaseRange::begin);
  SlabParts parts;
  std::uint32_t words = 0;
  std::uint32_t end = 0;
  for (const BaseRange& range : ranges) {
    const std::uint32_t first = range.begin / kWordBases - 1;
    if (parts.stretches.empty() || first > end) {
      parts.stretches.push_back({first, words});
      end = first;
    }
    const std::uint32_t last = std::max(end, range.end / kWordBases + 2);
    words += last - end;
    end = last;
  }
  parts.words.resize(words);

  // A stretch has three words at least.
  const auto most = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(bytes_ / (2 * sizeof(std::uint64_t)), 1024, 1 << 22));
  const auto stretch_at = [&](std::uint32_t word) {
    return std::ranges::upper_bound(parts.stretches, word, {}, &Stretch::in_copy);
  };
  for (std::uint32_t first = 0; first < words; first += most) {
    const std::uint32_t count = std::min(most, words - first);
    const std::span<const Stretch> stretches(stretch_at(first) - 1, stretch_at(first + count - 1));
    stretches_.reserve(room_for(stretches.size(), most / 3 + 2));
    launch(gather_words, grid_for(count), stream_, slab, stretches_.upload(stretches, stream_),
           static_cast<std::uint32_t>(stretches.size()), first, count, words_.reserve(room_for(count, most)));
    words_.download(std::span(parts.words).subspan(first, count), stream_);
  }
  return parts;
}

}  // namespace shardblast::kernels::cuda
