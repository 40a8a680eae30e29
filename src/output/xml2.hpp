#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace shardblast {

/// A part of BLAST JSON as the element of BLAST XML2 that holds the same. A null in a list gives kHole.
std::string to_xml2(std::string_view type, const nlohmann::ordered_json& members);

}  // namespace shardblast
