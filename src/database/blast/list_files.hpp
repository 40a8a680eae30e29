// The binary lists that blastdb_aliastool writes. names/lists.hpp reads them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace shardblast::blast {

/// Both take their entries sorted, and once each.
std::string gi_list_bytes(std::span<const std::uint64_t> gis);
std::string seq_id_list_bytes(std::span<const std::string> ids, std::string_view title);

}  // namespace shardblast::blast
