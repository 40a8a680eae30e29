#pragma once

#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast {

/// One frame of a query, or the whole of a protein.
struct QueryFrame {
  int frame = 0;
  std::vector<Letter> real;
  std::vector<Letter> masked;  ///< X where masked, softly or not
  std::vector<Letter> scored;  ///< X where masked hard
};

}  // namespace shardblast
