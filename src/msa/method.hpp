#pragma once

#include <memory>

#include "database/database.hpp"
#include "msa/rows.hpp"
#include "profile/method.hpp"

namespace shardblast {

/// `take` is called from many threads. The arguments must outlive the result.
std::unique_ptr<RoundsMethod> make_msa_method(const MsaOptions& options, const TakeMsa& take,
                                              const PssmMaker& maker, const Database& database);

}  // namespace shardblast
