#include "sequence/seg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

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

/// In bits.
double entropy(Letters window, const Logs& logs) {
  std::array<std::uint32_t, kStandardResidues> counts{};
  std::size_t standard = 0;
  std::int64_t sum = 0;
  for (const Letter letter : window) {
    if (letter >= kStandardResidues) continue;
    const std::size_t count = counts[letter]++;
    sum += logs.weighted[count + 1] - logs.weighted[count];
    ++standard;
  }
  if (standard == 0 || standard + kMostOtherLetters < window.size()) return kUnusable;
  return static_cast<double>(logs.weighted[standard] - sum) /
         (static_cast<double>(standard) * kUnit * std::numbers::ln2);
}

/// The starts of the windows that may have at most so many bits. Entropy is at least -log2 of the chance that
/// two draws agree, and pairs of equal letters can be counted a vector at a time.
std::vector<std::size_t> possible_triggers(Letters protein, std::size_t window, double bits) {
  const double agreement = std::exp2(-bits);
  const auto least_pairs = [&](std::size_t others) {
    const auto standard = static_cast<double>(window - std::min(window, others));
    return static_cast<int>(std::ceil(standard * (standard * agreement - 1) / 2 - 1e-3));
  };
  const int least = least_pairs(0);
  // A letter that is no standard residue counts for the pairs that its window can do without.
  static_assert(kMostOtherLetters == 2);
  const int per_other = std::max({0, least - least_pairs(1), (least - least_pairs(2) + 1) / 2});

  // How many more pairs a window has than the one before, with letters that match nothing before the first.
  constexpr std::size_t kLanes = 8;
  const std::size_t padded = (protein.size() + kLanes - 1) / kLanes * kLanes;
  std::vector<std::int16_t> numbers(window + 2 * padded);
  const auto letters = std::span(numbers).first(window + padded);
  const auto gains = std::span(numbers).last(padded);
  std::iota(letters.data(), &letters[window], -static_cast<int>(window));
  std::ranges::copy(protein, &letters[window]);
  for (std::size_t at = 0; at < padded; ++at) {
    gains[at] =
        static_cast<std::int16_t>(per_other * (static_cast<int>(letters[at + window] >= kStandardResidues) -
                                               static_cast<int>(letters[at] >= kStandardResidues)));
  }
  for (std::size_t inside = 1; inside < window; ++inside) {
    for (std::size_t at = 0; at < padded; ++at) {
      const std::int16_t kept = letters[at + inside];
      gains[at] = static_cast<std::int16_t>(gains[at] + static_cast<int>(kept == letters[at + window]) -
                                            static_cast<int>(kept == letters[at]));
    }
  }
  std::vector<std::size_t> starts;
  int pairs = std::accumulate(gains.data(), &gains[window - 1], 0);
  for (std::size_t start = 0; start + window <= protein.size(); ++start) {
    pairs += gains[start + window - 1];
    if (pairs < least) continue;
    if (starts.empty()) starts.reserve(window);
    starts.push_back(start);
  }
  return starts;
}

/// ln of the chance of a stretch's pattern of counts, kept up as letters come and go. Letters that are not
/// standard residues add only to its length.
class PatternChance {
 public:
  explicit PatternChance(std::size_t longest)
      : step_(Logs::up_to(longest).step.data()),
        log_residues_(Logs::up_to(longest).of[kStandardResidues]),
        residues_with_(longest + 2) {
    residues_with_[0] = kStandardResidues;
  }

  void add(Letter letter) {
    log_ += step_[++length_] - log_residues_;
    if (letter >= kStandardResidues) return;
    const std::uint32_t count = counts_[letter]++;
    log_ += step_[residues_with_[count]--] - step_[++residues_with_[count + 1]];
    log_ -= step_[count + 1];
  }

  void remove(Letter letter) {
    log_ -= step_[length_--] - log_residues_;
    if (letter >= kStandardResidues) return;
    const std::uint32_t count = --counts_[letter];
    log_ -= step_[++residues_with_[count]] - step_[residues_with_[count + 1]--];
    log_ += step_[count + 1];
  }

  [[nodiscard]] std::int64_t log() const { return log_; }

 private:
  const std::int64_t* step_;
  std::int64_t log_residues_;
  std::array<std::uint32_t, kStandardResidues> counts_{};
  std::vector<std::uint32_t> residues_with_;  ///< by their count
  std::size_t length_ = 0;
  std::int64_t log_ = 0;
};

/// The least likely part of `region`; of equals the longest, and then the leftmost.
Interval trim(Letters protein, Interval region) {
  const std::size_t size = region.end - region.begin;
  const std::size_t shortest = std::max<std::size_t>(2, size - std::min(size, kMostTrimmed - 1));
  PatternChance core(size);
  for (const Letter letter : protein.subspan(region.begin, shortest - 1)) core.add(letter);
  Interval best = region;
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  PatternChance growing = core;
  for (std::size_t begin = region.begin; begin + shortest <= region.end; ++begin) {
    growing = core;
    for (std::size_t end = begin + shortest; end <= region.end; ++end) {
      growing.add(protein[end - 1]);
      if (growing.log() > lowest || (growing.log() == lowest && end - begin <= best.end - best.begin))
        continue;
      lowest = growing.log();
      best = {begin, end};
    }
    core.add(protein[begin + shortest - 1]);
    core.remove(protein[begin]);
  }
  return best;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): on a piece of fewer than 50 letters
std::vector<Interval> find_seg_regions(Letters protein, const SegOptions& options) {
  constexpr double kSlack = 1e-8;  // for the rounding of logarithms
  const std::size_t window = options.window;
  if (protein.size() < window) return {};
  const Logs& logs = Logs::up_to(window);
  const auto entropy_at = [&](std::size_t at) { return entropy(protein.subspan(at, window), logs); };
  const double low = options.low + kSlack;
  const double high = std::max(options.low, options.high) + kSlack;
  std::vector<Interval> regions;
  std::size_t passed = 0;
  for (const std::size_t at : possible_triggers(protein, window, low)) {
    if (at < passed || entropy_at(at) > low) continue;
    std::size_t first = at;
    std::size_t last = at;
    while (first > passed && entropy_at(first - 1) <= high) --first;
    while (last + window < protein.size() && entropy_at(last + 1) <= high) ++last;
    const Interval region = trim(protein, {first, last + window});
    if (at + window <= region.begin) {
      // Trimming lost the window that was the trigger.
      const auto left = find_seg_regions(protein.subspan(first, region.begin - first), options);
      if (!left.empty()) regions.push_back({first + left.back().begin, first + left.back().end});
    }
    regions.push_back(region);
    passed = std::min(last + 1, region.end);
  }
  return regions;
}

}  // namespace shardblast
