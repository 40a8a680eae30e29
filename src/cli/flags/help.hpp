#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/flags/flags.hpp"

namespace shardblast::cli {

/// Through a link it opens as BLAST+'s does, and a brief one ends there.
std::string help_text(std::string_view usage, std::span<const FlagGroup> groups, bool is_brief);

}  // namespace shardblast::cli
