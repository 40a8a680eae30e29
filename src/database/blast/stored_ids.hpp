// Identifiers as ASN.1's Seq-id.
#pragma once

#include <string>

#include "database/blast/ber.hpp"
#include "database/names/seq_id.hpp"

namespace shardblast::blast {

/// With its kind and bars, as in FASTA.
std::string read_seq_id(BerReader& reader);
void write_seq_id(BerWriter& writer, const IdPart& id);

}  // namespace shardblast::blast
