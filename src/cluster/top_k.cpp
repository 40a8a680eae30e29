#include "cluster/top_k.hpp"

#include <algorithm>
#include <bit>

#include "scoring/least_evalue.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kBins = 256;

/// A list whose cut is known to lie within keys `begin` to `end`, of which all ranks may keep `wanted`.
struct OpenCut {
  std::size_t list;
  std::size_t begin;
  std::size_t end;
  std::size_t wanted;
};

/// Narrows the cut to the bin in which it lies. Returns whether that bin's keys must be told apart.
bool narrow(OpenCut& cut, std::span<const HitOrder> keys, int byte,
            std::span<const std::uint32_t> histogram) {
  unsigned bin = 0;
  while (histogram[bin] < cut.wanted) cut.wanted -= histogram[bin++];
  while (cut.begin < cut.end && keys[cut.begin].byte(byte) < bin) ++cut.begin;
  while (cut.begin < cut.end && keys[cut.end - 1].byte(byte) > bin) --cut.end;
  return histogram[bin] > cut.wanted;
}

}  // namespace

HitOrder::HitOrder(double evalue, std::int64_t score, std::uint64_t ordinal)
    : evalue_(evalue < kLeastEvalue ? 0 : std::bit_cast<std::uint64_t>(evalue)),
      score_(~static_cast<std::uint64_t>(score)),
      ordinal_(~ordinal) {}

std::uint64_t HitOrder::badness() const {
  constexpr std::int64_t kAboveAnyScore = std::int64_t{1} << 56;  // and below the bits of kLeastEvalue
  return evalue_ != 0 ? evalue_ : static_cast<std::uint64_t>(kAboveAnyScore - score());
}

unsigned HitOrder::byte(int index) const {
  const std::uint64_t words[] = {evalue_, score_, ordinal_};
  return words[index / 8] >> (56 - index % 8 * 8) & 0xff;
}

std::vector<std::size_t> count_among_best(std::span<const std::vector<HitOrder>> lists, std::size_t k,
                                          const SumOverRanks& sum) {
  std::vector<std::size_t> kept;
  for (const auto& keys : lists) kept.push_back(std::min(keys.size(), k));
  std::vector<std::uint32_t> totals(kept.begin(), kept.end());
  sum(totals);
  std::vector<OpenCut> open;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    if (totals[list] > k) open.push_back({list, 0, kept[list], k});
  }

  for (int byte = 0; byte < HitOrder::kBytes && !open.empty(); ++byte) {
    std::vector<std::uint32_t> histograms(open.size() * kBins);
    for (std::size_t at = 0; at < open.size(); ++at) {
      for (std::size_t key = open[at].begin; key < open[at].end; ++key) {
        ++histograms[at * kBins + lists[open[at].list][key].byte(byte)];
      }
    }
    sum(histograms);
    std::vector<OpenCut> still_open;
    for (std::size_t at = 0; at < open.size(); ++at) {
      OpenCut& cut = open[at];
      if (narrow(cut, lists[cut.list], byte, std::span(histograms).subspan(at * kBins, kBins))) {
        still_open.push_back(cut);
      }
      kept[cut.list] = cut.end;
    }
    open = std::move(still_open);
  }
  return kept;
}

}  // namespace shardblast
