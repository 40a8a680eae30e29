#include "kernels/backend.hpp"

#include <tbb/parallel_for.h>

#include "kernels/block_filter/cpu.hpp"
#include "kernels/dna/host_search.hpp"
#include "kernels/protein_align/contract.hpp"
#include "kernels/protein_scan/cpu.hpp"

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
    return cpu::scan_proteins(scan, dynamic_cast<const HostSlab&>(slab), sink, most_seeds_);
  }

  std::unique_ptr<ProteinJobs> make_protein_jobs() override { return cpu::make_protein_jobs(); }

  std::unique_ptr<DnaSearch> make_dna_search() override { return make_host_dna_search(HostForm::kCpu); }

  void translate(const Translation& job, const Slab& bases, Slab& proteins) override {
    const PackedBases packed{dynamic_cast<const HostSlab&>(bases).words()};
    Letter* out = dynamic_cast<HostSlab&>(proteins).reshape(job.bounds, job.bounds.back());
    tbb::parallel_for(std::size_t{0}, job.first_bases.size(), [&](std::size_t run) {
      translate_run(packed, job.first_bases[run], &job.bounds[2 * run], job.code, out, 0, 1);
    });
  }

 private:
  std::size_t most_seeds_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(std::size_t most_seeds) {
  return std::make_unique<CpuBackend>(most_seeds);
}

}  // namespace shardblast::kernels
