#include "shard/memory_plan.hpp"

#include <algorithm>
#include <utility>

#include "shard/slab.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20;
/// The program, its libraries, the threads' stacks and the pinned buffers.
constexpr std::uint64_t kHostOverhead = 48 * kMebibyte;
constexpr std::uint64_t kLeastHost = 64 * kMebibyte;
constexpr std::uint64_t kLeastGpu = 8 * kMebibyte;
constexpr std::uint64_t kBytesPerQuery = 1024;  // besides its letters, in all batches in flight
constexpr std::uint64_t kBytesPerSeed = 64;
constexpr std::uint64_t kBytesPerTiledBase = 16;  // its frames in their three roles, on the host

/// The rest is for the work on one slab.
std::uint64_t resident_share(std::uint64_t room) { return room - room / 6; }

/// Bytes that some pieces take.
struct Footprint {
  std::uint64_t letters = 0;  ///< as they lie in a slab
  std::uint64_t bounds = 0;
  std::uint64_t working = 0;  ///< beside them while they are scanned

  [[nodiscard]] std::uint64_t held() const { return letters + bounds; }
  Footprint operator+(const Footprint& other) const {
    return {letters + other.letters, bounds + other.bounds, working + other.working};
  }
};

/// Forms slabs as large as the memory allows.
class SlabPacker {
 public:
  SlabPacker(const Database& database, bool on_gpu, std::uint64_t room, std::uint64_t room_for_bounds)
      : database_(database), on_gpu_(on_gpu), room_(room), room_for_bounds_(room_for_bounds) {}

  void pack(const std::vector<Piece>& shard, MemoryPlan& plan) {
    plan.halo_bases = kSlabHaloBases;
    Footprint whole;
    for (const Piece& piece : shard) whole = whole + footprint(piece);
    resident_ = plan.resident = whole.held() <= resident_share(room_) && 2 * whole.bounds <= room_for_bounds_;
    if (resident_) room_ -= whole.held();

    Footprint filled;
    for (std::vector<Piece> left(shard.rbegin(), shard.rend()); !left.empty();) {
      const Piece piece = left.back();
      left.pop_back();
      if (!fits(footprint(piece))) {
        const std::vector<Piece> parts = split(piece);
        left.insert(left.end(), parts.rbegin(), parts.rend());
        continue;
      }
      if (plan.slabs.empty() || !fits(filled + footprint(piece))) {
        plan.slabs.emplace_back();
        filled = {};
      }
      plan.slabs.back().push_back(piece);
      filled = filled + footprint(piece);
    }
  }

 private:
  [[nodiscard]] bool holds_proteins() const { return database_.index().molecule == Molecule::kProtein; }

  [[nodiscard]] Footprint footprint(const Piece& piece) const {
    Footprint bytes{.letters = slab_bytes_of(piece, database_.index().molecule, kSlabHaloBases),
                    .bounds = 4 * (piece.records + 1)};
    // On a GPU: the interleaved copy with its windows' overlaps, the order by length, and a query's
    // survivors.
    if (holds_proteins())
      bytes.working = on_gpu_ ? piece.letters + piece.letters / 14 + 60 * piece.records : 16 * piece.records;
    bytes.working += on_gpu_ ? 0 : bytes.bounds;
    return bytes;
  }

  [[nodiscard]] bool fits(const Footprint& slab) const {
    // Small slabs let a load run under a scan, and a slow CPU see between them that another rank has failed.
    const std::uint64_t largest =
        on_gpu_ ? kernels::kLargestSlabLetters / (holds_proteins() ? 1 : 2) : 256 * kMebibyte;
    if (slab.letters > largest) return false;
    return resident_ ? slab.working <= room_
                     : 2 * slab.held() + slab.working <= room_ && 4 * slab.bounds <= room_for_bounds_;
  }

  [[nodiscard]] std::vector<Piece> split(const Piece& piece) const {
    if (std::vector<Piece> parts = halve(database_, piece); parts.size() > 1) return parts;
    fail(Fault::kMemory, "a sequence of {} letters does not fit in the memory allowed; raise {}",
         piece.letters, on_gpu_ ? "-gpu_memory" : "-host_memory");
  }

  const Database& database_;
  bool on_gpu_;
  std::uint64_t room_;
  std::uint64_t room_for_bounds_;  ///< on the host
  bool resident_ = true;
};

/// A part of a slab of DNA, translated. On a GPU it has an interleaved copy too.
struct TranslatedRoom {
  std::uint64_t bytes = 0;
  std::uint64_t letters = 0;
};

TranslatedRoom translated_room(std::uint64_t device, std::uint64_t host, bool on_gpu) {
  const std::uint64_t letters = on_gpu
                                    ? std::min({device / 9, host, kernels::kLargestSlabLetters - kMebibyte})
                                    : std::min(device / 6, 64 * kMebibyte);
  return {on_gpu ? letters * 9 / 4 : letters * 3 / 2, letters};
}

void require(std::uint64_t bytes, std::uint64_t least, std::string_view flag) {
  if (bytes < least) {
    fail(Fault::kMemory,
         "a search needs {} {}M or more for each rank, and has {}K; raise it, or run fewer ranks on a node",
         flag, least / kMebibyte, bytes / 1024);
  }
}

}  // namespace

std::uint64_t MemoryPlan::batch_letters(const ScanNeeds& needs) const {
  return query_bytes / needs.bytes_per_query_letter;
}

std::uint64_t MemoryPlan::longest_query(const ScanNeeds& needs) const {
  return needs.tiles_queries ? host_bytes / kBytesPerTiledBase
                             : 2 * std::min(device_bytes, host_bytes) / needs.bytes_per_query_letter;
}

namespace {

/// Without its slabs, whose room it returns too.
std::pair<MemoryPlan, std::uint64_t> divide(Molecule molecule, const MemoryBudget& budget) {
  require(budget.host, kLeastHost, "-host_memory");
  if (budget.gpu) require(*budget.gpu, kLeastGpu, "-gpu_memory");
  const std::uint64_t host = budget.host - kHostOverhead;
  // Device arrays are allocated 1/32 larger than asked for.
  const std::uint64_t device = budget.gpu ? *budget.gpu - *budget.gpu / 32 : host / 2;
  const TranslatedRoom translated = molecule == Molecule::kNucleotide
                                        ? translated_room(device, host, budget.gpu.has_value())
                                        : TranslatedRoom();
  const std::uint64_t for_queries = std::min(device / 16, 1024 * kMebibyte);
  const std::uint64_t query_bytes = std::min(for_queries, host / 8);
  const std::uint64_t for_pairs = std::min(device / 20, 128 * kMebibyte);

  const MemoryPlan plan{
      .translated_letters = translated.letters,
      .scratch_bytes = budget.gpu ? std::min(device * 2 / 5, std::max(device / 12, 1024 * kMebibyte))
                                  : std::min(device / 8, 128 * kMebibyte),
      .aligning_bytes = budget.gpu ? std::min({device / 16, host / 2, 2048 * kMebibyte}) : 0,
      .subject_bytes = host / (molecule == Molecule::kProtein ? 16 : 64),
      .most_pairs = 8 * for_pairs,
      .most_seeds = std::min<std::uint64_t>(host / 8 / kBytesPerSeed, 1 << 23),
      .query_bytes = query_bytes,
      .batch_queries = std::min<std::uint64_t>(host / 16 / kBytesPerQuery, 1 << 20),
      .candidate_bytes = host / 16 * 3,
      .hit_bytes = host / 8,
      .text_bytes = host / 16,
      .one_query_bytes = std::max(host / 8 * 3, kLeastHost / 2),
      .host_bytes = host,
      .device_bytes = device};
  return {plan,
          device - plan.scratch_bytes - plan.aligning_bytes - for_queries - for_pairs - translated.bytes};
}

}  // namespace

MemoryPlan plan_memory(const Database& database, const std::vector<Piece>& shard,
                       const MemoryBudget& budget) {
  auto [plan, room] = divide(database.index().molecule, budget);
  SlabPacker(database, budget.gpu.has_value(), room, budget.gpu ? plan.host_bytes / 2 : plan.host_bytes)
      .pack(shard, plan);
  return plan;
}

std::uint64_t most_resident_bytes(Molecule molecule, std::uint64_t gpu_bytes) {
  return resident_share(divide(molecule, {.host = std::max(gpu_bytes, kLeastHost), .gpu = gpu_bytes}).second);
}

}  // namespace shardblast
