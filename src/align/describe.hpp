#pragma once

#include <string_view>

#include "align/alignment.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// BLAST+ counts positives with a matrix that has no J.
bool is_positive(const ScoreMatrix& matrix, Letter a, Letter b);

/// An HSP's positions and counts, from the real letters and the plain matrix. With `symbols` it also gets its
/// rows.
Hsp describe(const Alignment& alignment, const Pairing& pairing, std::string_view symbols = {});

}  // namespace shardblast
