// The rows of a query's alignment: which hits give one, which stay, and which go together in a complex.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/database.hpp"
#include "search/candidate.hpp"

namespace shardblast {

struct MsaRow {
  std::string name;  ///< the subject's, with /START-END
  std::string description;
  std::string species;  ///< empty if unknown
  Hsp hsp;
};

struct MsaChain {
  std::vector<Letter> query;
  std::uint32_t copies = 1;
  std::vector<MsaRow> rows;
  std::vector<const MsaRow*> kept;
};

/// A row of each chain, or null.
using PairedRow = std::vector<const MsaRow*>;

struct Msa {
  std::uint64_t ordinal = 0;
  std::string title;
  std::vector<MsaChain> chains;
  std::vector<PairedRow> paired;
};

using TakeMsa = std::function<void(Msa&)>;

/// One for each HSP that reaches the E-value, in the order of the hits.
std::vector<MsaRow> rows_of(std::span<const Candidate> hits, double evalue, const Database& database,
                            bool with_species);

/// From OX= or TaxID=, or else the database's taxon, or else the end of a UniProt entry's name.
std::string species_of(std::string_view title, TaxonId taxon);

/// Leaves out each row that agrees with the query, or with an earlier row that stays, in more than this
/// percentage of the columns that it spans.
std::vector<const MsaRow*> thin(Letters query, std::span<const MsaRow> rows, double max_identity);

/// Each species' best row of each chain. Those with more chains come first, and then those with better rows.
std::vector<PairedRow> pair_chains(std::span<const MsaChain> chains, ChainPairing pairing);

}  // namespace shardblast
