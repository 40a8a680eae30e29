#pragma once

#include <filesystem>

#include "support/file.hpp"
#include "support/leftovers.hpp"

namespace shardblast {

/// A private folder in TMPDIR, for files only. That of a killed process goes when this host's next is made.
class TemporaryFolder {
 public:
  TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  Leftover folder_;
  File lock_;
};

}  // namespace shardblast
