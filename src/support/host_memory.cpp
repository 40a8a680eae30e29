#include "support/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "support/text.hpp"

namespace shardblast {

std::uint64_t host_memory_limit(const std::filesystem::path& root) {
  auto limit = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines are "id:controllers:path". Version 2 has one, with no controllers.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool is_unified = controllers.empty();
    if (!is_unified && std::ranges::count(split(controllers, ","), "memory") == 0) continue;
    const std::filesystem::path mount = root / (is_unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (std::uint64_t bytes = 0;
          std::ifstream(mount / group / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> bytes) {
        limit = std::min(limit, bytes);
      }
      if (group.empty()) break;
    }
  }
  return limit;
}

}  // namespace shardblast
