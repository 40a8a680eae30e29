// Nothing half done looks done: files are written under a temporary name and appear by rename.
#pragma once

#include <filesystem>

#include "support/file.hpp"
#include "support/leftovers.hpp"

namespace shardblast {

/// An empty temporary file beside `destination`, removed again unless it is published.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& destination);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  /// Makes the content durable and gives it its name, in the same folder.
  void publish(const std::filesystem::path& name) const;

 private:
  Leftover file_;
};

}  // namespace shardblast
