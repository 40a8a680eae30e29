#include "cluster/top_k.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "scoring/least_evalue.hpp"

namespace shardblast {
namespace {

constexpr int kBinBits = 4;
constexpr std::size_t kBins = 1 << kBinBits;

/// The greatest of each word of some keys, and the complement of the least.
constexpr std::size_t kExtremes = 6;

/// A list whose cut is known to lie within `keys`, of which all ranks may keep `wanted`.
struct OpenCut {
  std::size_t list;
  std::span<const HitOrder> keys;
  std::size_t wanted;
  // Bins span the first word in which those keys differ, so what they share costs nothing:
  std::size_t word = 0;
  std::uint64_t least = 0;
  int shift = 0;

  [[nodiscard]] std::size_t bin_of(const HitOrder& key) const {
    return (key.words().at(word) - least) >> shift;
  }

  void note_extremes(std::span<std::uint64_t> extremes) const {
    for (const HitOrder& key : keys) {
      for (std::size_t at = 0; const std::uint64_t own : key.words()) {
        extremes[at] = std::max(extremes[at], own);
        extremes[at + 1] = std::max(extremes[at + 1], ~own);
        at += 2;
      }
    }
  }

  /// False if all keys are equal.
  bool choose_bins(std::span<const std::uint64_t> extremes) {
    for (word = 0; 2 * word < extremes.size(); ++word) {
      least = ~extremes[2 * word + 1];
      shift = std::max(0, static_cast<int>(std::bit_width(extremes[2 * word] - least)) - kBinBits);
      if (extremes[2 * word] != least) return true;
    }
    return false;
  }

  /// To the bin in which the cut lies. Returns whether that bin's keys must be told apart.
  bool narrow(std::span<const std::uint32_t> histogram) {
    std::size_t bin = 0;
    while (histogram[bin] < wanted) wanted -= histogram[bin++];
    keys = std::ranges::equal_range(keys, bin, {}, [&](const HitOrder& key) { return bin_of(key); });
    return histogram[bin] > wanted;
  }
};

}  // namespace

HitOrder::HitOrder(double evalue, std::int64_t score, std::uint64_t ordinal)
    : evalue_(evalue < kLeastEvalue ? 0 : std::bit_cast<std::uint64_t>(evalue)),
      score_(~static_cast<std::uint64_t>(score)),
      ordinal_(~ordinal) {}

std::uint64_t HitOrder::badness() const {
  constexpr std::int64_t kAboveAnyScore = std::int64_t{1} << 56;  // and below the bits of kLeastEvalue
  return evalue_ != 0 ? evalue_ : static_cast<std::uint64_t>(kAboveAnyScore - score());
}

std::vector<std::size_t> count_among_best(std::span<const std::vector<HitOrder>> lists, std::size_t k,
                                          const Reductions& over_ranks) {
  std::vector<std::size_t> kept;
  for (const auto& keys : lists) kept.push_back(std::min(keys.size(), k));
  std::vector<std::uint32_t> totals(kept.begin(), kept.end());
  over_ranks.sum(totals);
  std::vector<OpenCut> open;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    if (totals[list] > k) open.push_back({list, std::span(lists[list]).first(kept[list]), k});
  }

  while (!open.empty()) {
    std::vector<std::uint64_t> extremes(open.size() * kExtremes);
    for (std::size_t at = 0; at < open.size(); ++at)
      open[at].note_extremes(std::span(extremes).subspan(at * kExtremes, kExtremes));
    over_ranks.max(extremes);
    for (std::size_t at = 0; OpenCut& cut : std::exchange(open, {})) {
      if (cut.choose_bins(std::span(extremes).subspan(at++ * kExtremes, kExtremes))) open.push_back(cut);
    }
    std::vector<std::uint32_t> histograms(open.size() * kBins);
    for (std::size_t at = 0; at < open.size(); ++at) {
      for (const HitOrder& key : open[at].keys) ++histograms[at * kBins + open[at].bin_of(key)];
    }
    over_ranks.sum(histograms);
    for (std::size_t at = 0; OpenCut& cut : std::exchange(open, {})) {
      if (cut.narrow(std::span(histograms).subspan(at++ * kBins, kBins))) open.push_back(cut);
      kept[cut.list] = static_cast<std::size_t>(cut.keys.data() - lists[cut.list].data()) + cut.keys.size();
    }
  }
  return kept;
}

}  // namespace shardblast
