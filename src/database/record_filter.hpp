#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shardblast {

/// Which records to search, by their taxa or else by their identifiers. Members are named for BLAST+'s flags.
struct RecordFilter {
  std::vector<std::uint32_t> taxids;
  std::optional<std::filesystem::path> taxidlist;
  std::vector<std::string> seqids;
  std::optional<std::filesystem::path> seqidlist;
  bool is_negative = false;  ///< searches all others
  bool no_taxid_expansion = false;
  std::optional<std::filesystem::path> taxonomy;
};

}  // namespace shardblast
