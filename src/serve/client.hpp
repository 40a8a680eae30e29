// The client's side of -server.
#pragma once

#include <optional>

#include "cli/flags/search_flags.hpp"
#include "cluster/world.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast::serve {

/// Has the server of -server or SHARDBLAST_SERVER do the search, and writes its outputs. False if there is
/// none. A search that the server cannot do is an error with the flag, and with the variable false: `request`
/// is then ready to be run here, and what was read from a pipe is in it or in `spool_folder`.
bool ask_server(cli::SearchRequest& request, const cli::ParsedFlags& flags, const World& world,
                std::optional<TemporaryFolder>& spool_folder);

}  // namespace shardblast::serve
