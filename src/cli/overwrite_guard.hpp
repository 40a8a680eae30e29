#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/flags/flags.hpp"

namespace shardblast::cli {

/// The flags of a search that name a file which it writes.
inline std::vector<std::string> search_outputs() {
  return {"out", "report", "hits", "out_pssm", "out_ascii_pssm"};
}

/// Fails if a command would write to a file that it reads, or twice to one file, by whatever name or link.
/// It writes what `output_flags` (without their dashes) name, and `more_outputs`. It reads what every other
/// flag that takes a FILE names, and `more_inputs`, which need not exist yet. "-" is a standard stream.
void refuse_to_overwrite(const ParsedFlags& flags, const std::vector<std::string>& output_flags,
                         std::vector<std::filesystem::path> more_inputs,
                         std::vector<std::filesystem::path> more_outputs = {});

}  // namespace shardblast::cli
