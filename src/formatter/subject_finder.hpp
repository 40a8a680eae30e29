#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "database/database.hpp"
#include "formatter/archived_hsps.hpp"

namespace shardblast {

/// The ordinal of each HSP's subject. Those that are no longer in the database are an error.
std::vector<std::uint64_t> find_subjects(const Database& database, bool is_file,
                                         std::span<const ArchivedHsp> hsps);

}  // namespace shardblast
