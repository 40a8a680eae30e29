#include "kernels/backend.hpp"

#include "kernels/cpu/block_filter.hpp"
#include "kernels/cpu/protein_scan.hpp"
#include "kernels/cpu/seed_scan.hpp"

namespace shardblast::kernels {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(std::size_t most_seeds) : most_seeds_(most_seeds) {}

  [[nodiscard]] std::string description() const override {
    return std::string("CPU (") + cpu::instruction_set() + ")";
  }

  std::unique_ptr<Slab> make_slab() override { return std::make_unique<HostSlab>(); }

  ScanCounts scan_proteins(const ProteinScan& scan, const Slab& slab, const PairSink& sink) override {
    return cpu::scan_proteins(scan, dynamic_cast<const HostSlab&>(slab), sink);
  }

  ScanCounts find_seeds(const SeedScan& scan, const Slab& slab, const SeedSink& sink) override {
    return cpu::find_seeds(scan, dynamic_cast<const HostSlab&>(slab), sink, most_seeds_);
  }

 private:
  std::size_t most_seeds_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(std::size_t most_seeds) {
  return std::make_unique<CpuBackend>(most_seeds);
}

}  // namespace shardblast::kernels
