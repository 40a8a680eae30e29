#pragma once

#include <optional>
#include <string_view>

#include "shardblast/options.hpp"

namespace shardblast {

/// The archive (ref, sp, gb, emb and so on) that issues accessions of this shape, or nothing. The accession
/// is in upper case and has no version. An accession of the other molecule counts as none.
std::string_view archive_of(std::string_view accession, std::optional<Molecule> molecule);

}  // namespace shardblast
