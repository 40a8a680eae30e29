// Alignments as the structure predictors read them.
#pragma once

#include <functional>
#include <string_view>

#include "msa/rows.hpp"

namespace shardblast {

using TakeText = std::function<void(std::string_view)>;

/// A complex is in ColabFold's form: rows span all chains, and the paired ones come first.
void write_a3m(const Msa& msa, const TakeText& write);
/// The same rows, in one block.
void write_stockholm(const Msa& msa, const TakeText& write);
/// As A3M: one chain's part of each paired row, which is all gaps where the species lacks it.
void write_paired_rows(const Msa& msa, std::size_t chain, const TakeText& write);
/// Boltz's table of one chain. Rows that are paired have the same key in each chain's.
void write_keyed_csv(const Msa& msa, std::size_t chain, const TakeText& write);

}  // namespace shardblast
