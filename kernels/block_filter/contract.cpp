#include "kernels/block_filter/contract.hpp"

#include <algorithm>

namespace shardblast::kernels {

static_assert(fold_letter(residue('J')) == residue('L') && fold_letter(residue('U')) == residue('C') &&
              fold_letter(residue('O')) == residue('X') && fold_letter(residue('*')) == residue('J'));

FilterMatrix make_filter_matrix(const ScoreMatrix& matrix) {
  FilterMatrix filter{};
  for (int query = 0; query < kProteinLetters; ++query) {
    for (const char symbol : std::string_view("ARNDCQEGHILKMFPSTWYVBZX*")) {
      const int score = matrix[query][residue(symbol)];
      filter.scores[query][fold_letter(residue(symbol))] =
          static_cast<std::int8_t>(std::clamp(score, -kLargestFilterScore, kLargestFilterScore));
    }
  }
  return filter;
}

}  // namespace shardblast::kernels
