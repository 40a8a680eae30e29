#pragma once

#include <sched.h>

#include <optional>
#include <string>
#include <string_view>

namespace shardblast {

/// Reads a list such as "0-15,32-47".
cpu_set_t parse_cpu_list(std::string_view list);

/// The cores next to a PCI device; none if the system does not say.
cpu_set_t cores_near(const std::string& pci_address);

/// Those on which the calling thread may run.
cpu_set_t allowed_cores();

/// Keeps the calling thread, and so the threads and pinned memory that it makes, on `cores` while it lives.
/// The threads of TBB's pool, which outlive it, stay free.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(const std::optional<cpu_set_t>& cores);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  std::optional<cpu_set_t> before_;
};

}  // namespace shardblast
