// From a stack to a profile, with PSI-BLAST's pseudocounts (Altschul et al., 2009).
#pragma once

#include <string>
#include <vector>

#include "profile/columns.hpp"
#include "scoring/query_profile.hpp"

namespace shardblast {

/// What -out_ascii_pssm shows of a column besides its scores.
struct ColumnNotes {
  ResidueVector observed{};
  double weight = 0;  ///< of its letters against the pseudocounts
};

struct Pssm {
  std::string title;
  std::vector<Letter> letters;
  QueryProfile profile;
  std::vector<ColumnNotes> notes;  ///< empty for one that was read
};

class PssmMaker {
 public:
  /// The scorer must outlive it.
  explicit PssmMaker(const ProfileScorer& scorer);

  [[nodiscard]] const ProfileScorer& scorer() const { return scorer_; }
  /// Gives no title. A `pseudocount` of 0 suits them to each column.
  [[nodiscard]] Pssm make(Letters query, Stack stack, double pseudocount, bool counts_query = true) const;

 private:
  /// How many independent rows would show this many distinct letters in a column.
  [[nodiscard]] double rows_for(double variety) const;
  /// What the matrix expects in the relatives of a column with these letters.
  [[nodiscard]] ResidueVector expected_from(std::span<const double> letters) const;
  /// Conserved columns get fewer. Nothing if the column tells nothing.
  [[nodiscard]] std::optional<double> pseudocounts_for(const ResidueVector& observed,
                                                       double observations) const;

  const ProfileScorer& scorer_;
  RealMatrix ratios_{};
  std::vector<double> varieties_;  ///< for each number of rows
};

}  // namespace shardblast
