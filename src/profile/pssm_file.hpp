// BLAST+'s files of profiles: PssmWithParameters in ASN.1 text, and the table for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/pssm.hpp"
#include "sequence/text_input.hpp"
#include "support/output.hpp"

namespace shardblast {

/// The order of a position's values, and the codes of the query's letters.
inline constexpr std::string_view kNcbiSymbols = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ";

/// Refuses one for another matrix than the scorer's, or of more positions than `longest`.
Pssm read_pssm(const TextSource& source, const ProfileScorer& scorer, std::uint64_t longest);

struct PssmOrigin {
  std::uint64_t ordinal = 0;  ///< of its query
  GapCosts gaps;
  std::uint32_t pseudocount = 0;
  ProfileConstants search;  ///< of the round that gave its hits; zeros if that had no profile
  bool is_input = false;
};

void write_pssm(const Output& out, const Pssm& pssm, const PssmOrigin& origin, const ProfileScorer& scorer);
void write_ascii_pssm(const Output& out, const Pssm& pssm, const PssmOrigin& origin,
                      const ProfileScorer& scorer);

}  // namespace shardblast
