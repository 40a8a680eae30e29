#include "kernels/block_filter/contract.hpp"

#include <algorithm>

namespace shardblast::kernels {

static_assert(fold_letter(residue('J')) == residue('L') && fold_letter(residue('U')) == residue('C') &&
              fold_letter(residue('O')) == residue('X') && fold_letter(residue('*')) == residue('J'));

ByteRow filter_row(const ScoreRow& row) {
  ByteRow folded{};
  for (Letter letter = 0; letter <= residue('*'); ++letter) {
    if (letter == residue('J')) continue;
    folded.scores[fold_letter(letter)] =
        static_cast<std::int8_t>(std::clamp<int>(row[letter], -kLargestFilterScore, kLargestFilterScore));
  }
  return folded;
}

}  // namespace shardblast::kernels
