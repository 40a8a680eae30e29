// blast_formatter's work: from the archives of -outfmt 11, ours or BLAST+'s, to any format.
#pragma once

#include <cstdint>
#include <filesystem>

#include "shardblast/options.hpp"
#include "shardblast/writer.hpp"

namespace shardblast {

/// The database must be where the search found it. Only each query's first `most_hits` subjects are shown.
void format_archives(const std::filesystem::path& archives, const FormatOptions& format,
                     std::uint32_t most_hits, Writer& writer, const Notify& notify);

}  // namespace shardblast
