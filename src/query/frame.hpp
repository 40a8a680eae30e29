#pragma once

#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast {

struct QueryProfile;

/// One frame of a query, or the whole of a protein.
struct QueryFrame {
  int frame = 0;
  std::vector<Letter> real;
  std::vector<Letter> masked;  ///< X where masked, softly or not
  std::vector<Letter> scored;  ///< X where masked hard
  const QueryProfile* profile = nullptr;
  std::vector<ScoreRow> masked_rows;  ///< the profile's with those of X, if anything is masked
};

}  // namespace shardblast
