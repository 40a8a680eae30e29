#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/world.hpp"
#include "database/database.hpp"
#include "database/selection.hpp"

namespace shardblast {

/// On all ranks together. Rank 0 reads the lists and gives the warnings, and each rank sifts a share of the
/// chunks.
Selection select_records(World& world, const Database& database, const std::optional<RecordFilter>& given,
                         std::optional<std::uint64_t> host_memory, const Notify& notify);

/// The flag that asks for it, such as -negative_taxids.
std::string flag_of(const RecordFilter& filter);

}  // namespace shardblast
