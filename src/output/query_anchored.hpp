// The alignments of -outfmt 1 to 4: every HSP is a row under the query.
#pragma once

#include <string>

#include "output/formats.hpp"

namespace shardblast {

/// For the first `FormatOptions::num_alignments` hits.
std::string anchored_alignments(const SearchSummary& search, FormatKind kind, const FormatOptions& layout,
                                const QueryReport& result);

}  // namespace shardblast
