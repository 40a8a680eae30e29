#pragma once

#include <sched.h>

#include <string>
#include <string_view>

namespace shardblast {

/// Reads a list such as "0-15,32-47".
cpu_set_t parse_cpu_list(std::string_view list);

/// The cores next to a PCI device; none if the system does not say.
cpu_set_t cores_near(const std::string& pci_address);

}  // namespace shardblast
