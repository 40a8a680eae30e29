#pragma once

#include <filesystem>

#include "support/file.hpp"
#include "support/leftovers.hpp"

namespace shardblast {

/// TMPDIR, or else the first of the usual places that can be written to.
std::filesystem::path temporary_directory();

/// A private folder there, for files only. That of a killed process goes when this host's next is made.
class TemporaryFolder {
 public:
  TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  Leftover folder_;
  File lock_;
};

}  // namespace shardblast
