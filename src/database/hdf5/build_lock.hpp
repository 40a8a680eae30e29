#pragma once

#include <filesystem>
#include <optional>

#include "shardblast/options.hpp"
#include "support/leftovers.hpp"

namespace shardblast {

/// Lets one process at a time write the databases of a name. Readers take no lock.
class BuildLock {
 public:
  /// Waits for its turn. On a file system without locks it cannot tell a running build from a killed one, and
  /// refuses after either.
  BuildLock(const std::filesystem::path& database, const Notify& notify);
  BuildLock(const BuildLock&) = delete;
  BuildLock& operator=(const BuildLock&) = delete;
  ~BuildLock();

 private:
  bool try_to_take(const std::filesystem::path& database);

  int descriptor_ = -1;
  std::optional<Leftover> file_;
};

}  // namespace shardblast
