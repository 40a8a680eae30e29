#pragma once

#include "database/database.hpp"

namespace shardblast {

/// Reads every byte, and checks it against the checksums of its block and its chunk. Throws at the first
/// fault.
void verify(const Database& database);

}  // namespace shardblast
