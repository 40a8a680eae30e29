// -in_msa: aligned FASTA, A3M, Clustal, Stockholm or PHYLIP.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/stack.hpp"
#include "sequence/text_input.hpp"

namespace shardblast {

struct StackedAlignment {
  std::string title;
  std::vector<Letter> query;
  Stack stack;
};

/// Row `master`, from 1, is the query. As in BLAST+, a row is absent from its end gaps, and from gaps of ten
/// columns or more. Refuses a file of over `most_bytes`.
StackedAlignment read_alignment(const TextSource& source, std::uint32_t master, std::uint64_t most_bytes);

}  // namespace shardblast
