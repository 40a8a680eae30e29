#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "support/file.hpp"
#include "support/pending_file.hpp"

namespace shardblast {

/// Where a result goes. Standard output ("-"), pipes and devices get the text as it comes. A file gets it
/// only at finish(): a new one appears by rename, and one that exists is written into, as its handles and
/// links expect.
class Output {
 public:
  explicit Output(const std::filesystem::path& destination);
  /// Fails as the constructor would, but waits for no pipe's reader.
  static void check(const std::filesystem::path& destination);

  void write(std::string_view text) const { file_.value().write(text); }
  void finish();

 private:
  void copy_to_destination() const;

  std::filesystem::path destination_;
  std::optional<PendingFile> new_file_;
  bool is_copied_ = false;
  std::optional<File> file_;
};

/// The absolute name that writing to `path` would reach, whether or not a file is there.
std::filesystem::path follow_links(const std::filesystem::path& path);

/// True of "-", of /dev/stdout and its like, and of the file that standard output is.
bool is_standard_output(const std::filesystem::path& path);

}  // namespace shardblast
