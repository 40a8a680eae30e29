// The files of -seqidlist and -taxidlist, as people and spreadsheets save them.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "database/description.hpp"
#include "sequence/text_input.hpp"

namespace shardblast {

/// Text, or a binary form that blastdb_aliastool writes.
void read_seq_id_list(const TextSource& source, const std::function<void(std::string_view)>& add);

std::vector<TaxonId> read_taxon_list(const TextSource& source);

/// Also as tables write it: 562.0 where a column has gaps, or with NCBI's prefix txid.
std::optional<TaxonId> to_taxon(std::string_view cell);

/// Whether a table's heading is that of taxon ids.
bool names_taxa(std::string_view heading);

}  // namespace shardblast
