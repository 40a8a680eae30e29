#include "sequence/seg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace shardblast {
namespace {

/// Logarithms are integers in these units, so that sliding sums are exact and equal windows tie.
constexpr double kUnit = 1e9;
constexpr double kUnusable = std::numeric_limits<double>::infinity();
constexpr int kMostOtherLetters = 2;
constexpr std::size_t kMostTrimmed = 50;

/// Logarithms of counts, for each thread as far as it has needed them.
struct Logs {
  std::vector<std::int64_t> of{0};        ///< ln n
  std::vector<std::int64_t> weighted{0};  ///< n ln n
  /// ln n! - ln (n - 1)!, each rounded to six decimals. That rounding is how BLAST+ decides between stretches
  /// of equal chance.
  std::vector<std::int64_t> step{0};
  double factorial = 0;  ///< ln n! for the last n

  static const Logs& up_to(std::size_t largest) {
    constexpr std::int64_t kMillionth = 1000;
    const auto rounded = [](double log) { return std::llround(log * (kUnit / kMillionth)) * kMillionth; };
    thread_local Logs logs;
    for (std::size_t n = logs.of.size(); n <= std::max<std::size_t>(largest, kStandardResidues) + 1; ++n) {
      const double log = std::log(static_cast<double>(n));
      logs.of.push_back(std::llround(log * kUnit));
      logs.weighted.push_back(logs.of.back() * static_cast<std::int64_t>(n));
      logs.step.push_back(rounded(logs.factorial + log) - rounded(logs.factorial));
      logs.factorial += log;
    }
    return logs;
  }
};

/// The entropy in bits of the window that starts at each letter.
std::vector<double> window_entropies(Letters protein, std::size_t window) {
  const Logs& logs = Logs::up_to(window);
  std::array<std::uint32_t, kStandardResidues> counts{};
  std::size_t standard = 0;
  std::int64_t sum = 0;
  const auto change = [&](Letter letter, int by) {
    if (letter >= kStandardResidues) return;
    sum -= logs.weighted[counts[letter]];
    counts[letter] += by;
    sum += logs.weighted[counts[letter]];
    standard += by;
  };
  std::vector<double> entropies;
  entropies.reserve(protein.size());
  for (std::size_t at = 0; at < protein.size(); ++at) {
    change(protein[at], 1);
    if (at + 1 < window) continue;
    const bool usable = standard > 0 && standard + kMostOtherLetters >= window;
    entropies.push_back(usable ? static_cast<double>(logs.weighted[standard] - sum) /
                                     (static_cast<double>(standard) * kUnit * std::numbers::ln2)
                               : kUnusable);
    change(protein[at + 1 - window], -1);
  }
  return entropies;
}

/// ln of the chance of a stretch's pattern of counts, kept up as letters come and go. Letters that are not
/// standard residues add only to its length.
class PatternChance {
 public:
  explicit PatternChance(std::size_t longest) : logs_(&Logs::up_to(longest)), residues_with_(longest + 2) {
    residues_with_[0] = kStandardResidues;
  }

  void add(Letter letter) {
    log_ += logs_->step[++length_] - logs_->of[kStandardResidues];
    if (letter >= kStandardResidues) return;
    const std::uint32_t count = counts_[letter]++;
    log_ += logs_->step[residues_with_[count]--] - logs_->step[++residues_with_[count + 1]];
    log_ -= logs_->step[count + 1];
  }

  void remove(Letter letter) {
    log_ -= logs_->step[length_--] - logs_->of[kStandardResidues];
    if (letter >= kStandardResidues) return;
    const std::uint32_t count = --counts_[letter];
    log_ -= logs_->step[++residues_with_[count]] - logs_->step[residues_with_[count + 1]--];
    log_ += logs_->step[count + 1];
  }

  [[nodiscard]] std::int64_t log() const { return log_; }

 private:
  const Logs* logs_;
  std::array<std::uint32_t, kStandardResidues> counts_{};
  std::vector<std::uint8_t> residues_with_;  ///< by their count
  std::size_t length_ = 0;
  std::int64_t log_ = 0;
};

/// The least likely part of `region`; of equals the longest, and then the leftmost.
Interval trim(Letters protein, Interval region) {
  const std::size_t size = region.end - region.begin;
  const std::size_t shortest = std::max<std::size_t>(2, size - std::min(size, kMostTrimmed - 1));
  PatternChance prefix(size);
  for (std::size_t at = region.begin; at < region.end; ++at) prefix.add(protein[at]);
  Interval best = region;
  std::int64_t lowest = prefix.log();
  PatternChance sliding = prefix;
  for (std::size_t length = size - 1; length >= shortest; --length) {
    prefix.remove(protein[region.begin + length]);
    sliding = prefix;
    for (std::size_t begin = region.begin;; ++begin) {
      if (sliding.log() < lowest) {
        lowest = sliding.log();
        best = {begin, begin + length};
      }
      if (begin + length == region.end) break;
      sliding.remove(protein[begin]);
      sliding.add(protein[begin + length]);
    }
  }
  return best;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): on a piece of fewer than 50 letters
std::vector<Interval> find_seg_regions(Letters protein, const SegOptions& options) {
  constexpr double kSlack = 1e-8;  // for the rounding of logarithms
  const std::size_t window = options.window;
  if (protein.size() < window) return {};
  const std::vector<double> entropies = window_entropies(protein, window);
  const double high = std::max(options.low, options.high) + kSlack;
  std::vector<Interval> regions;
  for (std::size_t at = 0, passed = 0; at < entropies.size(); ++at) {
    if (entropies[at] > options.low + kSlack) continue;
    std::size_t first = at;
    std::size_t last = at;
    while (first > passed && entropies[first - 1] <= high) --first;
    while (last + 1 < entropies.size() && entropies[last + 1] <= high) ++last;
    const Interval region = trim(protein, {first, last + window});
    if (at + window <= region.begin) {
      // Trimming lost the window that was the trigger.
      const auto left = find_seg_regions(protein.subspan(first, region.begin - first), options);
      if (!left.empty()) regions.push_back({first + left.back().begin, first + left.back().end});
    }
    regions.push_back(region);
    at = std::min(last, region.end - 1);
    passed = at + 1;
  }
  return regions;
}

}  // namespace shardblast
