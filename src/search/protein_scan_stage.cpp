#include "search/protein_scan_stage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/block_filter.hpp"
#include "search/results_merge.hpp"

namespace shardblast {
namespace {

/// In a larger database a hit needs a higher score for the same E-value, so the filter can ask for more. Past
/// the highest level, scoring the survivors costs too little to matter. docs/blastp.md has the measurements.
double filter_level(const SearchOptions& options, std::uint64_t database_residues) {
  constexpr double kLevelAtReference = 0;
  constexpr double kReferenceLetters = 2e7;
  constexpr double kRisePerLog = 0.45;
  constexpr double kHighestLevel = 2.5;
  constexpr std::array kShift{1.5, 0.0, -1.5};  // fast, default, high
  const auto letters =
      static_cast<double>(std::min(database_residues, options.dbsize.value_or(database_residues)));
  return std::min(kHighestLevel, kLevelAtReference + kRisePerLog * std::log(letters / kReferenceLetters)) +
         kShift.at(static_cast<std::size_t>(options.sensitivity));
}

std::int32_t as_term(double nats, double lambda) {
  return static_cast<std::int32_t>(std::lround((1 << kernels::kTermBits) * nats / lambda));
}

}  // namespace

ProteinScanStage::ProteinScanStage(const SearchOptions& options, const Substitution& matrix, GapCosts gaps,
                                   std::uint64_t database_residues)
    : matrix_(matrix.scores),
      gaps_(gaps),
      slope_(as_term(std::numbers::ln2, matrix.lambda)),
      candidates_(wide_cut(options.max_target_seqs)) {
  if (options.sensitivity != Sensitivity::kExhaustive)
    level_ = as_term(filter_level(options, database_residues), matrix.lambda);
}

BatchLimits ProteinScanStage::batch_limits(const Workplace& workplace) {
  // A quarter of a second of a GPU, or two of the cores; and enough panels that little of them is empty.
  const double cells = workplace.on_gpu ? 1.2e13 : 3e11 * workplace.threads;
  const auto letters = static_cast<std::uint64_t>(
      std::clamp(cells / static_cast<double>(workplace.shard_letters + 1), 0x1p13, 0x1p18));
  return {
      .least_letters = letters,
      .most_letters = workplace.on_gpu ? std::clamp<std::uint64_t>(4 * letters, 1 << 16, 1 << 18) : letters};
}

kernels::ScanQuery ProteinScanStage::query(Letters letters, std::int32_t lowest_score) const {
  // Blocks are too coarse for a peptide: its alignment's ends would decide.
  constexpr std::size_t kShortestFiltered = std::size_t{4} * kernels::kBlock;
  if (!level_ || letters.size() < kShortestFiltered) return {letters, std::nullopt, lowest_score};
  return {letters, *level_ + kernels::length_term(static_cast<std::uint32_t>(letters.size()), slope_),
          lowest_score};
}

void ProteinScanStage::scan(std::span<const kernels::ScanQuery> queries, const ScannedSubjects& subjects,
                            const Rank& rank,
                            const std::function<void(const kernels::ScoredPair&)>& take) const {
  RankRecord& record = rank.record;
  const std::size_t at_once = std::max<std::uint64_t>(1, rank.memory.most_pairs / subjects.count);
  for (std::size_t first = 0; first < queries.size(); first += at_once) {
    const auto part = queries.subspan(first, std::min(at_once, queries.size() - first));
    const kernels::ScanCounts counts = rank.backend.scan_proteins(
        {part, &matrix_, gaps_, slope_}, subjects.slab, [&](std::span<const kernels::ScoredPair> pairs) {
          for (const auto& [query, subject, score] : pairs)
            take({static_cast<std::uint32_t>(first + query), subject, score});
        });
    record.seconds.filter += counts.filter_seconds;
    record.seconds.score += counts.score_seconds;
    record.survivors.filter += counts.survivors;
    record.score_cells += counts.scored_cells;
  }
  record.survivors.pairs += queries.size() * subjects.count;
  for (const kernels::ScanQuery& query : queries) {
    if (query.filter_term) record.filter_cells += query.letters.size() * subjects.letters;
  }
}

}  // namespace shardblast
