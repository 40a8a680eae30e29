// An alias file: a name for several databases, or for a part of one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "database/blast/file_names.hpp"

namespace shardblast::blast {

/// Members are named for the file's keys. Files are as they can be opened.
struct Alias {
  std::filesystem::path file;
  std::vector<std::string> dblist;
  std::optional<std::string> title;
  std::optional<std::uint64_t> nseq;
  std::optional<std::uint64_t> length;
  std::optional<std::uint64_t> stats_nseq;
  std::optional<std::uint64_t> stats_totlen;

  // These restrict each volume below it:
  std::optional<std::filesystem::path> gilist;
  std::optional<std::filesystem::path> seqidlist;
  std::optional<std::filesystem::path> taxidlist;
  std::optional<std::filesystem::path> oidlist;
  std::optional<std::uint64_t> first_oid;  ///< from 1, like the next
  std::optional<std::uint64_t> last_oid;
  std::optional<std::uint64_t> memb_bit;

  [[nodiscard]] bool restricts() const {
    return gilist || seqidlist || taxidlist || oidlist || first_oid || last_oid;
  }
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

Alias read_alias(const Name& name);
/// With the files' names as they stand.
std::string alias_text(const Alias& alias);

/// A bit for each of a volume's first records.
std::vector<bool> read_oid_list(const std::filesystem::path& path);

}  // namespace shardblast::blast
