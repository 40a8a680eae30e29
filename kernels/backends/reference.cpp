#include "kernels/backend.hpp"

#include "kernels/band_filter/contract.hpp"
#include "kernels/block_filter/reference.hpp"
#include "kernels/common/host_slab.hpp"
#include "kernels/dna/host_search.hpp"
#include "kernels/protein_align/contract.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "kernels/spaced_filter/reference.hpp"

namespace shardblast::kernels {
namespace {

bool passes_in_band(const ScanQuery& query, Letters subject, GapCosts gaps, int threshold) {
  const Windows windows(static_cast<std::uint32_t>(query.profile.size()), kQueryWindow);
  const Windows subject_windows(static_cast<std::uint32_t>(subject.size()), kSubjectWindow);
  for (std::uint32_t q = 0; q < windows.count(); ++q) {
    for (std::uint32_t s = 0; s < subject_windows.count(); ++s) {
      const Letters window = subject_windows.of(subject, s);
      auto stripe = static_cast<int>(windows.start(q));
      for (bool was_near = false;
           const int score : reference::stripe_scores(windows.of(query.profile, q), window)) {
        const bool is_near = score >= threshold - query.band_lead;
        if (is_near && !was_near && reference::band_score(query.profile, stripe, window, gaps) >= threshold)
          return true;
        was_near = is_near;
        stripe += kStripe;
      }
    }
  }
  return false;
}

bool passes(const ProteinScan& scan, const ScanQuery& query, Letters subject) {
  if (!query.filter_term) return true;
  const int threshold = filter_threshold(
      *query.filter_term, length_term(static_cast<std::uint32_t>(subject.size()), scan.threshold_slope));
  if (scan.seed_shapes > 0)
    return reference::spaced_score(query.profile, subject, scan.seed_shapes) >= threshold;
  return reference::filter_score(query.profile, subject) >= threshold ||
         (query.band_lead > 0 && passes_in_band(query, subject, scan.gaps, threshold));
}

class ReferenceBackend final : public Backend {
 public:
  [[nodiscard]] std::string description() const override { return "reference"; }

  std::unique_ptr<Slab> make_slab() override { return std::make_unique<HostSlab>(); }

  ScanCounts scan_proteins(const ProteinScan& scan, const Slab& slab, const PairSink& sink) override {
    const auto& subjects = dynamic_cast<const HostSlab&>(slab);
    ScanCounts counts;
    for (std::uint32_t q = 0; q < scan.queries.size(); ++q) {
      const ScanQuery& query = scan.queries[q];
      for (std::uint32_t s = 0; s < subjects.size(); ++s) {
        const Letters subject = subjects[s];
        if (!passes(scan, query, subject)) continue;
        ++counts.survivors;
        counts.scored_cells += query.profile.size() * subject.size();
        const ScoredPair pair{q, s, reference::find_local_end(query.profile, subject, scan.gaps).score};
        if (pair.score >= query.lowest_score) sink({&pair, 1});
      }
    }
    return counts;
  }

  std::unique_ptr<ProteinJobs> make_protein_jobs() override { return reference::make_protein_jobs(); }

  std::unique_ptr<DnaSearch> make_dna_search() override { return make_host_dna_search(HostForm::kReference); }

  void translate(const Translation& job, const Slab& bases, Slab& proteins) override {
    const Letters packed = dynamic_cast<const HostSlab&>(bases).bytes();
    const auto base = [&](std::size_t at) { return packed[at / 4] >> at % 4 * 2 & 3; };
    Letter* out = dynamic_cast<HostSlab&>(proteins).reshape(job.bounds, job.bounds.back());
    for (std::size_t run = 0; run < job.first_bases.size(); ++run) {
      const std::size_t first = job.first_bases[run];
      const std::size_t end = first + std::size_t{3} * (job.bounds[2 * run + 1] - job.bounds[2 * run]);
      for (std::size_t at = first; at < end; at += 3)
        *out++ = job.code.residues[base(at) + 4 * base(at + 1) + 16 * base(at + 2)];
      for (std::size_t at = end; at > first; at -= 3)
        *out++ = job.code.residues[(3 - base(at - 1)) + 4 * (3 - base(at - 2)) + 16 * (3 - base(at - 3))];
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace shardblast::kernels
