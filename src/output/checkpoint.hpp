// -checkpoint: the text of the finished queries, durable after each batch. docs/cluster.md has the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "output/checkpoint_format1.hpp"
#include "support/checksum.hpp"
#include "support/file.hpp"
#include "support/output.hpp"

namespace shardblast {

/// All that decides a result, by a name that a message can show.
using Fingerprint = std::map<std::string, std::string>;

/// For a fingerprint. Refuses what cannot be read again, such as a pipe.
std::string fingerprint_of_file(const std::filesystem::path& path);

class Checkpoint {
 public:
  /// Goes on from what the folder holds, if anything. Refuses the checkpoint of another search.
  Checkpoint(const std::filesystem::path& folder, Fingerprint fingerprint, const TextOrigin& origin);

  /// Those that a checkpoint writes.
  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
  /// Whether the folder holds a search that was begun in format 1. Its defaults were BLAST+ 2.12's.
  static bool dates_from_format1(const std::filesystem::path& folder);

  /// The queries before this one are done.
  [[nodiscard]] std::uint64_t next_query() const { return next_query_; }
  /// Any piece of text. It counts from the next commit().
  void append(std::string_view text);
  void commit(std::uint64_t next_query);
  /// All the committed text, in pieces.
  void read(const std::function<void(std::string_view)>& take) const;

 private:
  void resume(const TextOrigin& origin);
  void flush();
  void save() const;

  std::filesystem::path folder_;
  Fingerprint fingerprint_;
  File text_;
  std::uint64_t next_query_ = 0;
  std::uint64_t bytes_ = 0;
  RunningChecksum checksum_;
  std::string unwritten_;
  bool dates_from_format1_ = false;
};

}  // namespace shardblast
