#include "nucleotide/batch.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "query/masks.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

/// Most queries have no masks and no ambiguity codes, and are packed from their own letters.
class Preparer {
 public:
  explicit Preparer(const NucleotideSetup& setup) : setup_(setup), settings_(setup.settings()) {}

  /// `masked` gets the letters to pack, if they are not the query's.
  kernels::DnaQuery prepare(const Query& query, QueryScale& scale, std::vector<Letter>& masked) {
    const Letter any = std::reduce(query.letters.begin(), query.letters.end(), Letter{0}, std::bit_or<>());
    if ((any & kLowerCase) != 0) masked = without_case(query);
    const auto letters = [&] { return Letters(masked.empty() ? query.letters : masked); };
    const std::vector<Interval> masks = find_masks(query, 0, letters(), settings_);
    if (!masks.empty() && masked.empty()) masked = query.letters;
    if (!settings_.soft_masking) mask(masked, masks, kAnyBase);

    const bool is_plain = (any & ~kLowerCase) < kPlainBases && (settings_.soft_masking || masks.empty());
    if (is_plain && !query.letters.empty()) {
      const auto [known, is_new] = plain_scales_.try_emplace(query.letters.size());
      if (is_new) known->second = setup_.scale(setup_.statistics(), query.letters.size());
      scale = known->second;
    } else if (const auto statistics = setup_.statistics().for_query(letters())) {
      scale = setup_.scale(*statistics, query.letters.size());
    } else {
      return {};
    }
    for (const auto& [begin, end] : masks) {
      for (Letter& letter : std::span(masked).subspan(begin, end - begin)) letter |= kernels::kSoftMasked;
    }
    return {
        letters(), scale.thresholds, {settings_.strand != Strand::kMinus, settings_.strand != Strand::kPlus}};
  }

 private:
  const NucleotideSetup& setup_;
  const Settings& settings_;
  std::unordered_map<std::size_t, QueryScale> plain_scales_;  ///< by length
};

}  // namespace

DnaBatch prepare_dna(const NucleotideSetup& setup, std::span<const Query> queries,
                     const std::vector<bool>& is_wanted) {
  std::vector<QueryScale> scales(queries.size());
  std::vector<std::vector<Letter>> masked(queries.size());
  std::vector<kernels::DnaQuery> prepared(queries.size());
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, queries.size()), [&](const auto& range) {
    Preparer preparer(setup);
    for (std::size_t at = range.begin(); at < range.end(); ++at) {
      if (is_wanted.empty() || is_wanted[at])
        prepared[at] = preparer.prepare(queries[at], scales[at], masked[at]);
    }
  });
  DnaBatch batch{setup, std::move(scales), kernels::PackedQueries(prepared), std::nullopt};
  if (!setup.settings().soft_masking && !std::ranges::all_of(masked, &std::vector<Letter>::empty)) {
    static_assert(kLowerCase == kernels::kSoftMasked, "the case of a letter must not spoil its code");
    for (std::size_t at = 0; at < queries.size(); ++at) {
      if (!prepared[at].letters.empty()) prepared[at].letters = queries[at].letters;
    }
    batch.unmasked.emplace(prepared);
  }
  return batch;
}

}  // namespace shardblast
