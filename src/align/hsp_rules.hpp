// BLAST+'s rules for which alignments of one pair of sequences survive, and in what order.
#pragma once

#include <span>
#include <vector>

#include "align/alignment.hpp"

namespace shardblast {

/// Score descending; then by subject start, the longer first; then likewise in the query.
void sort_alignments(std::vector<Alignment>& alignments);

/// Whether both ends of `inner` lie within an alignment that scores at least as much.
bool is_contained(const Alignment& inner, std::span<const Alignment> others);

/// Sorts, and drops each alignment that shares an end with a better one or is contained in it.
void drop_redundant(std::vector<Alignment>& alignments);

/// Whether the two paths align some letter with the same other letter.
bool share_a_pair(const Alignment& first, const Alignment& second);

}  // namespace shardblast
