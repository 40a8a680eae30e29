// The one interface to a device. The back ends in backends/ all give the same results.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/protein_scan/contract.hpp"
#include "kernels/translate/contract.hpp"

namespace shardblast::kernels {

/// Keeps positions within a slab to 32 bits: this many residues, or twice as many bases.
inline constexpr std::uint64_t kLargestSlabLetters = std::uint64_t{1} << 30;

/// Where a slab's content comes from.
struct SlabSource {
  /// Proteins take a byte a letter. DNA is packed, in whole words, and is two halos long at least.
  std::size_t bytes = 0;
  /// Protein i is bytes bounds[i] to bounds[i + 1]; none is empty. For DNA, the positions where records
  /// start.
  std::vector<std::uint32_t> bounds;
  /// Fills `bytes` from `offset` on. Called from many threads at once.
  std::function<void(std::uint64_t offset, std::span<std::uint8_t> bytes)> read;
};

/// Subject sequences in a back end's memory.
class Slab {
 public:
  virtual ~Slab() = default;
  /// Replaces the content. May run while another thread scans another slab.
  virtual void load(const SlabSource& source) = 0;
  /// Copies bytes out. Safe from many threads, also during a scan.
  virtual void read(std::size_t first, std::span<std::uint8_t> bytes) const = 0;
};

class DnaSearch;
class ProteinJobs;

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual std::string description() const = 0;
  /// The most that this process has held on a device, besides its context.
  [[nodiscard]] virtual std::uint64_t peak_device_bytes() const { return 0; }
  virtual std::unique_ptr<Slab> make_slab() = 0;
  /// The block filter needs a bit of memory for each query-subject pair: callers split larger jobs.
  virtual ScanCounts scan_proteins(const ProteinScan& scan, const Slab& slab, const PairSink& sink) = 0;
  /// Safe from many threads, also during a scan. They must not outlive the back end.
  virtual std::unique_ptr<ProteinJobs> make_protein_jobs() = 0;
  /// Whether those are at their best with thousands of pairs at once.
  [[nodiscard]] virtual bool aligns_in_bulk() const { return false; }
  /// It holds its memory for as long as it lives, which must not be longer than the back end does.
  virtual std::unique_ptr<DnaSearch> make_dna_search() = 0;
  /// Replaces the content of `proteins`.
  virtual void translate(const Translation& job, const Slab& bases, Slab& proteins) = 0;
};

inline constexpr std::size_t kMostSeedsAtOnce = std::size_t{1} << 22;

std::unique_ptr<Backend> make_reference_backend();
std::unique_ptr<Backend> make_cpu_backend(std::size_t most_seeds = kMostSeedsAtOnce);

}  // namespace shardblast::kernels
