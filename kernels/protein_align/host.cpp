// On the host a job is done as it is added.
#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/protein_align/contract.hpp"
#include "kernels/smith_waterman/contract.hpp"

namespace shardblast::kernels {
namespace {

struct HostKernels {
  std::vector<Gapless> (*find_seeds)(const SeedJob&);
  Extension (*extend)(const ExtensionJob&);
  LocalEnd (*find_end)(const OptimumJob&);

  [[nodiscard]] BothSides run(const AnchorJob& job) const {
    const ScoreRows rows = job.rows_on_host();
    const auto side = [&](Ray (*ray)(Letters, std::size_t)) {
      return extend({ray(job.query.letters, job.query_edge), ray(job.subject, job.subject_edge), rows,
                     job.gaps, job.x_drop, job.wants_path});
    };
    return {job.query_edge, job.subject_edge, side(Ray::backward), side(Ray::forward),
            job.matrix != nullptr && job.matrix->on_host().is_refitted};
  }

  [[nodiscard]] BothSides run(const OptimumJob& job) const { return run(job, find_end(job)); }

  [[nodiscard]] BothSides run(const OptimumJob& job, const LocalEnd& end) const {
    BothSides sides{end.query_end, end.subject_end};
    // No part of the optimum falls by more than its whole score, so the doubling ends.
    for (std::int32_t x_drop = job.x_drop; sides.left.score < end.score; x_drop *= 2) {
      sides.left =
          extend({Ray::backward(job.query.letters, end.query_end),
                  Ray::backward(job.subject, end.subject_end), job.query.rows, job.gaps, x_drop, true});
    }
    return sides;
  }
};

constexpr HostKernels kReference{reference::find_seeds, reference::extend, [](const OptimumJob& job) {
                                   return reference::find_local_end(job.query, job.subject, job.gaps);
                                 }};
constexpr HostKernels kCpu{cpu::find_seeds, cpu::extend, [](const OptimumJob& job) {
                             return cpu::find_local_end(job.query, job.subject, job.gaps, job.known_score);
                           }};

class HostJobs final : public ProteinJobs {
 public:
  explicit HostJobs(const HostKernels& kernels) : kernels_(kernels) {}

  std::uint32_t add(const SeedJob& job) override { return keep(kernels_.find_seeds(job)); }
  std::uint32_t add(const AnchorJob& job) override { return keep(kernels_.run(job)); }
  std::uint32_t add(const OptimumJob& job) override { return keep(kernels_.run(job)); }
  void add(const LettersJob& job) override { job.slab->read(job.first, job.letters); }
  void finish() override {}
  [[nodiscard]] bool likes_large_waves() const override { return false; }

 private:
  const HostKernels& kernels_;
};

}  // namespace

std::unique_ptr<ProteinJobs> reference::make_protein_jobs() { return std::make_unique<HostJobs>(kReference); }
std::unique_ptr<ProteinJobs> cpu::make_protein_jobs() { return std::make_unique<HostJobs>(kCpu); }
BothSides cpu::run(const AnchorJob& job) { return kCpu.run(job); }
BothSides cpu::run(const OptimumJob& job) { return kCpu.run(job); }
BothSides cpu::run(const OptimumJob& job, const LocalEnd& end) { return kCpu.run(job, end); }

}  // namespace shardblast::kernels
