// Started through a link that has a BLAST+ command's name, the program behaves as that command.
#pragma once

#include <optional>
#include <string_view>

#include "cli/flags/flags.hpp"

namespace shardblast::cli {

struct Link {
  std::string_view name;
  std::string_view command;  ///< the one of shardblast that does its work
};

/// Nothing unless the last part of `path` names a BLAST+ command.
std::optional<Link> find_link(std::string_view path);

/// What -version prints, in the form that BLAST+'s callers parse.
std::string blast_version_text(const Link& link);

}  // namespace shardblast::cli
