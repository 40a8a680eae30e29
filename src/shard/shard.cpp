#include "shard/shard.hpp"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <utility>

#include "kernels/common/stopwatch.hpp"
#include "support/threads.hpp"

namespace shardblast {

Shard::Shard(const Database& database, const MemoryPlan& memory,
             const std::optional<std::filesystem::path>& stage_dir) {
  for (const std::vector<Piece>& pieces : memory.slabs) {
    SlabPlan& plan = plans_.emplace_back(SlabPlan{.database = &database, .halo_bases = memory.halo_bases});
    for (const Piece& piece : pieces) {
      if (memory.resident)
        resident_pieces_.push_back({piece.first_record + piece.records, piece.first_letter + piece.letters,
                                    plans_.size() - 1, plan.pieces.size()});
      plan.add(piece);
      letters_ += piece.letters;
    }
  }
  std::ranges::sort(resident_pieces_, {}, &PiecePlace::end_letter);
  slots_.resize(memory.resident ? plans_.size() : std::min<std::size_t>(plans_.size(), 2));
  if (stage_dir) cache_.emplace(*stage_dir);
  if (slots_.size() == plans_.size()) cache_.reset();  // read only once
}

kernels::SlabSource Shard::source_of(std::size_t slab) {
  if (!cache_) return plans_[slab].source();
  return cache_->has(slab) ? cache_->source(slab) : cache_->tee(slab, plans_[slab].source());
}

void Shard::prepare() {
  if (!plans_.empty()) prepared_ = {0, source_of(0)};
}

void Shard::load(kernels::Backend& backend, std::size_t slab) {
  if (slab >= plans_.size()) return;
  LoadedSlab& slot = slots_[slab % slots_.size()];
  if (slot.plan == &plans_[slab]) return;
  slot.plan = nullptr;  // in case the load fails
  std::optional<PreparedSlab> prepared = std::exchange(prepared_, std::nullopt);
  kernels::SlabSource source =
      prepared && prepared->slab == slab ? std::move(prepared->source) : source_of(slab);
  if (!slot.content) slot.content = backend.make_slab();
  // The link would idle while the next one's bounds are read.
  const auto prepare_next = [&] {
    if (!cache_ && slab + 1 < plans_.size()) prepared_ = {slab + 1, source_of(slab + 1)};
  };
  tbb::parallel_invoke(prepare_next, [&] { slot.content->load(source); });
  if (cache_) cache_->keep(slab);
  slot.plan = &plans_[slab];
  slot.bounds = std::move(source.bounds);
  bytes_loaded_ += source.bytes;
}

std::optional<Shard::HeldPiece> Shard::find_record(std::uint64_t ordinal) const {
  const auto place = std::ranges::upper_bound(resident_pieces_, ordinal, {}, &PiecePlace::end_record);
  if (place == resident_pieces_.end()) return std::nullopt;
  const HeldPiece held{&slots_[place->slab], place->piece};
  return ordinal < held.piece().first_record ? std::nullopt : std::optional(held);
}

std::optional<Shard::HeldPiece> Shard::find_letter(std::uint64_t letter) const {
  const auto place = std::ranges::upper_bound(resident_pieces_, letter, {}, &PiecePlace::end_letter);
  if (place == resident_pieces_.end()) return std::nullopt;
  const HeldPiece held{&slots_[place->slab], place->piece};
  return letter < held.piece().first_letter ? std::nullopt : std::optional(held);
}

std::optional<Shard::ProteinPlace> Shard::find_protein(std::uint64_t ordinal) const {
  const std::optional<HeldPiece> held = find_record(ordinal);
  if (!held) return std::nullopt;
  const LoadedSlab& slab = *held->slab;
  const auto subject = static_cast<std::uint32_t>(slab.plan->first_entries[held->number] + ordinal -
                                                  held->piece().first_record);
  return ProteinPlace{slab.content.get(), slab.bounds[subject], slab.length(subject)};
}

kernels::Slab& Shard::spare_slab(kernels::Backend& backend) {
  if (!spare_) spare_ = backend.make_slab();
  return *spare_;
}

double Shard::for_each_slab(kernels::Backend& backend, const std::function<void(const LoadedSlab&)>& visit) {
  Stopwatch watch;
  load(backend, 0);
  double waited = watch.lap();
  for (std::size_t slab = 0; slab < plans_.size(); ++slab) {
    auto next = start_task(slab + 1 < plans_.size(), [&] { load(backend, slab + 1); });
    visit(slots_[slab % slots_.size()]);
    watch.lap();
    next.get();
    waited += watch.lap();
  }
  return waited;
}

}  // namespace shardblast
