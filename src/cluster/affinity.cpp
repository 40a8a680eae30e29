#include "cluster/affinity.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {

cpu_set_t parse_cpu_list(std::string_view list) {
  cpu_set_t cores{};
  for (const std::string_view range : split(list, ",")) {
    const auto first = to_number<unsigned>(range.substr(0, range.find('-'))).value_or(CPU_SETSIZE);
    const auto last = to_number<unsigned>(range.substr(range.find('-') + 1)).value_or(0);
    for (unsigned core = first; core <= last && core < CPU_SETSIZE; ++core) CPU_SET(core, &cores);
  }
  return cores;
}

cpu_set_t cores_near(const std::string& pci_address) {
  std::string address = pci_address;
  std::ranges::transform(address, address.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string list;
  std::ifstream("/sys/bus/pci/devices/" + address + "/local_cpulist") >> list;
  return parse_cpu_list(list);
}

cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0)
    fail(Fault::kEngine, "cannot tell which cores to use: {}", system_reason());
  return cores;
}

ScopedAffinity::ScopedAffinity(const std::optional<cpu_set_t>& cores) {
  if (!cores) return;
  static_cast<void>(tbb::info::default_concurrency());  // TBB keeps the first cores that it sees for good
  before_ = allowed_cores();
  if (::sched_setaffinity(0, sizeof *cores, &*cores) != 0)
    fail(Fault::kEngine, "cannot move to the cores near the GPU: {}", system_reason());
}

ScopedAffinity::~ScopedAffinity() {
  // This fails only if the cores have been taken away meanwhile.
  if (before_) static_cast<void>(::sched_setaffinity(0, sizeof *before_, &*before_));
}

}  // namespace shardblast
