#pragma once

#include "sequence/text_input.hpp"
#include "shardblast/searcher.hpp"
#include "support/temporary_folder.hpp"

#include <optional>

namespace shardblast {

/// Queries that can be read twice: those of a pipe are first copied to a file, which goes with the folder.
Queries spool(Queries queries, std::optional<TemporaryFolder>& folder);
/// Copies the rest of the input to such a file.
std::filesystem::path spool(TextInput& input, std::optional<TemporaryFolder>& folder);

}  // namespace shardblast
