#pragma once

#include "profile/pssm.hpp"

namespace shardblast {

/// msa's profile. Unlike PSI-BLAST's, it weighs each row once, over its whole length, and learns where gaps
/// are. The query must not be empty.
QueryProfile make_soft_profile(Letters query, const Stack& stack, const PssmMaker& maker);

}  // namespace shardblast
