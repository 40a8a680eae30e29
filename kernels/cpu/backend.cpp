#include "kernels/backend.hpp"

#include "kernels/cpu/block_filter.hpp"
#include "kernels/cpu/protein_scan.hpp"

namespace shardblast::kernels {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string description() const override {
    return std::string("CPU (") + cpu::instruction_set() + ")";
  }

  std::unique_ptr<Slab> make_slab() override { return std::make_unique<HostSlab>(); }

  ScanCounts scan_proteins(const ProteinScan& scan, const Slab& slab, const PairSink& sink) override {
    return cpu::scan_proteins(scan, dynamic_cast<const HostSlab&>(slab), sink);
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace shardblast::kernels
