#pragma once

#include "profile/stack.hpp"

namespace shardblast {

/// PSI-BLAST's rule: makes absent each stretch that repeats the query, or is 94% identical to an earlier row.
void purge(Letters query, Stack& stack);

}  // namespace shardblast
