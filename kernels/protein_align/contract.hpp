// The work on letters within the final alignments of proteins: seeds, extensions and adjusted matrices. Which
// jobs to do is for the caller, which has BLAST+'s rules. A job's result depends on nothing but the job, so a
// GPU may leave any of them to the host.
#pragma once

#include <memory>
#include <span>

#include "kernels/composition/matrix.hpp"
#include "kernels/composition/scaled_profile.hpp"
#include "kernels/extend/contract.hpp"
#include "kernels/protein_words/contract.hpp"

namespace shardblast::kernels {

/// A matrix that is made wherever it is needed.
class PairMatrix {
 public:
  PairMatrix(const MatrixRules& rules, const MatrixJob& job) : rules_(&rules), job_(job) {}

  [[nodiscard]] const MatrixRules& rules() const { return *rules_; }
  [[nodiscard]] const MatrixJob& job() const { return job_; }
  /// The first call is for one thread alone.
  [[nodiscard]] const AdjustedMatrix& on_host() const {
    if (!on_host_) on_host_ = std::make_unique<AdjustedMatrix>(adjust_matrix(*rules_, job_));
    return *on_host_;
  }

 private:
  const MatrixRules* rules_;
  MatrixJob job_;
  mutable std::unique_ptr<AdjustedMatrix> on_host_;
};

/// X-drop extension to both sides of an edge.
struct AnchorJob {
  Profile query;
  Letters subject;
  GapCosts gaps;
  std::int32_t x_drop;
  std::uint32_t query_edge = 0;
  std::uint32_t subject_edge = 0;
  bool wants_path = true;
  const PairMatrix* matrix = nullptr;     ///< takes the place of the query's rows
  const ScaledProfile* scaled = nullptr;  ///< or this does

  [[nodiscard]] ScoreRows rows_on_host() const {
    if (matrix != nullptr) return &matrix->on_host().scores;
    return scaled != nullptr ? ScoreRows(scaled->on_host()) : query.rows;
  }
};

/// The optimal local alignment: an extension to the left of find_local_end(), whose X-drop is doubled until
/// it reaches that score.
struct OptimumJob {
  Profile query;
  Letters subject;
  GapCosts gaps;
  std::int32_t x_drop;
  std::int32_t known_score;  ///< or kNoKnownScore
};

class Slab;
struct LocalEnd;

/// Copies letters out of a slab of the same back end.
struct LettersJob {
  const Slab* slab;
  std::uint32_t first;
  std::span<Letter> letters;
};

struct BothSides {
  std::uint32_t query_edge = 0;
  std::uint32_t subject_edge = 0;
  Extension left;
  Extension right;
  bool is_refitted = false;
  bool operator==(const BothSides&) const = default;
};

/// Takes jobs a wave at a time, from one thread.
class ProteinJobs {
 public:
  virtual ~ProteinJobs() = default;

  /// Each returns the number of its result. The subject's letters and stretches need last only for the call,
  /// and all else until finish().
  virtual std::uint32_t add(const SeedJob& job) = 0;
  virtual std::uint32_t add(const AnchorJob& job) = 0;
  virtual std::uint32_t add(const OptimumJob& job) = 0;
  virtual void add(const LettersJob& job) = 0;
  /// Completes the results.
  virtual void finish() = 0;
  /// Whether a job that proves needless costs less than a further wave.
  [[nodiscard]] virtual bool likes_large_waves() const = 0;

  std::vector<Gapless>& seeds(std::uint32_t number) { return seeds_[number]; }
  BothSides& sides(std::uint32_t number) { return sides_[number]; }
  /// Starts the next wave.
  void clear() {
    seeds_.clear();
    sides_.clear();
  }

 protected:
  std::uint32_t keep(std::vector<Gapless> seeds) {
    seeds_.push_back(std::move(seeds));
    return static_cast<std::uint32_t>(seeds_.size() - 1);
  }
  std::uint32_t keep(BothSides sides) {
    sides_.push_back(std::move(sides));
    return static_cast<std::uint32_t>(sides_.size() - 1);
  }

 private:
  std::vector<std::vector<Gapless>> seeds_;
  std::vector<BothSides> sides_;
};

namespace reference {
std::unique_ptr<ProteinJobs> make_protein_jobs();
}  // namespace reference

namespace cpu {
std::unique_ptr<ProteinJobs> make_protein_jobs();
BothSides run(const AnchorJob& job);
BothSides run(const OptimumJob& job);
BothSides run(const OptimumJob& job, const LocalEnd& end);
}  // namespace cpu

}  // namespace shardblast::kernels
