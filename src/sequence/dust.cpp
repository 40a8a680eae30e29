// A stretch of k triplets scores its pairs of equal triplets over k - 1. It is masked if it scores more than
// a tenth of the level and no part of it scores more than it does. As in BLAST+, ambiguity codes but N count
// as A.
#include "sequence/dust.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kTriplets = 64;
constexpr std::size_t kRing = 64;  // more than a window's triplets

struct Score {
  std::uint32_t pairs = 0;
  std::uint32_t steps = 1;
  [[nodiscard]] bool exceeds(Score other) const { return pairs * other.steps > other.pairs * steps; }
};

struct Tally {
  std::array<std::uint8_t, kTriplets> counts{};
  std::uint32_t pairs = 0;

  void add(std::uint8_t triplet) { pairs += counts[triplet]++; }
  void remove(std::uint8_t triplet) { pairs -= --counts[triplet]; }
};

/// A window that slides between runs of N. Triplets are numbered by their first base.
class Window {
 public:
  Window(const DustOptions& options, std::size_t first)
      : options_(options), begin_(first), plain_(first), end_(first) {}

  /// Adds a triplet. Returns the start of the longest masked stretch that ends with it, if any.
  std::optional<std::size_t> push(std::uint8_t triplet) {
    if (end_ - begin_ == options_.window - 2) {
      if (plain_ == begin_) plain_tally_.remove(triplets_[plain_++ % kRing]);
      tally_.remove(triplets_[begin_++ % kRing]);
    }
    best_from_[end_ % kRing] = {};
    triplets_[end_++ % kRing] = triplet;
    tally_.add(triplet);
    plain_tally_.add(triplet);
    while (plain_tally_.counts[triplet] * 10U > 2 * options_.level)
      plain_tally_.remove(triplets_[plain_++ % kRing]);
    if (tally_.pairs * std::size_t{10} <= (end_ - plain_) * options_.level) return std::nullopt;
    return longest_masked();
  }

 private:
  std::optional<std::size_t> longest_masked() {
    std::optional<std::size_t> start;
    Tally tally = plain_tally_;
    Score best_within;
    for (std::size_t first = plain_; first-- > begin_;) {
      tally.add(triplets_[first % kRing]);
      const Score score{tally.pairs, static_cast<std::uint32_t>(end_ - first - 1)};
      Score& earlier = best_from_[first % kRing];
      if (earlier.exceeds(best_within)) best_within = earlier;
      if (score.exceeds({options_.level, 10}) && !best_within.exceeds(score)) {
        best_within = earlier = score;
        start = first;
      }
    }
    return start;
  }

  DustOptions options_;
  std::size_t begin_;
  std::size_t plain_;  ///< from here on no triplet is frequent enough for a stretch to be masked
  std::size_t end_;
  Tally tally_;
  Tally plain_tally_;
  std::array<std::uint8_t, kRing> triplets_{};
  std::array<Score, kRing> best_from_{};  ///< of the masked stretches that start at each triplet
};

}  // namespace

std::vector<Interval> find_dust_regions(Letters bases, const DustOptions& options) {
  std::vector<Interval> regions;
  for (std::size_t at = 0; at < bases.size(); ++at) {
    if (bases[at] == kAnyBase) continue;
    const std::size_t first = at;
    Window window(options, first);
    for (unsigned triplet = 0; at < bases.size() && bases[at] != kAnyBase; ++at) {
      triplet = (triplet * 4 + (bases[at] < kPlainBases ? bases[at] : 0)) % kTriplets;
      const auto start = at < first + 2 ? std::nullopt : window.push(static_cast<std::uint8_t>(triplet));
      if (!start) continue;
      Interval region{*start, at + 1};
      for (; !regions.empty() && region.begin < regions.back().end + options.linker; regions.pop_back()) {
        region.begin = std::min(region.begin, regions.back().begin);
      }
      regions.push_back(region);
    }
  }
  return regions;
}

}  // namespace shardblast
