#include "search/shard.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <future>

#include "kernels/stopwatch.hpp"

namespace shardblast {
namespace {

/// The piece of `firsts` in which `value` lies.
std::size_t piece_of(const std::vector<std::uint64_t>& firsts, std::uint64_t value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(firsts, value) - firsts.begin()) - 1;
}

}  // namespace

Shard::Shard(const Database& database, const std::vector<std::size_t>& chunks, std::uint64_t slab_bytes)
    : database_(database) {
  for (const std::size_t number : chunks) {
    const Chunk& chunk = database.index().chunks[number];
    if (plans_.empty() || plans_.back().bytes() + chunk.letters > slab_bytes) plans_.emplace_back();
    SlabPlan& plan = plans_.back();
    plan.chunks.push_back(number);
    plan.first_ordinals.push_back(chunk.first_record);
    plan.first_records.push_back(plan.records() + chunk.records);
    plan.first_bytes.push_back(plan.bytes() + chunk.letters);
    letters_ += chunk.letters;
  }
  slabs_.resize(plans_.size());
}

kernels::SlabSource Shard::source_of(const SlabPlan& plan) const {
  kernels::SlabSource source;
  source.bytes = plan.bytes();
  source.bounds.resize(plan.records() + 1);
  tbb::parallel_for(std::size_t{0}, plan.chunks.size(), [&](std::size_t at) {
    const auto bounds = database_.read_all<std::uint64_t>(plan.chunks[at], ChunkArray::kRecordBounds);
    for (std::size_t record = 1; record <= plan.first_records[at + 1] - plan.first_records[at]; ++record) {
      source.bounds[plan.first_records[at] + record] =
          static_cast<std::uint32_t>(plan.first_bytes[at] + bounds.at(record) - bounds.front());
    }
  });
  source.read = [this, &plan](std::uint64_t offset, std::span<std::uint8_t> bytes) {
    for (std::size_t at = piece_of(plan.first_bytes, offset); !bytes.empty(); ++at) {
      const auto piece = bytes.first(std::min(bytes.size(), plan.first_bytes[at + 1] - offset));
      database_.read(plan.chunks[at], ChunkArray::kLetters, offset - plan.first_bytes[at],
                     std::as_writable_bytes(piece));
      offset += piece.size();
      bytes = bytes.subspan(piece.size());
    }
  };
  return source;
}

void Shard::prepare() {
  if (plans_.empty()) return;
  prepared_ = source_of(plans_.front());
  for (const std::size_t chunk : plans_.front().chunks)
    static_cast<void>(database_.array_bytes(chunk, ChunkArray::kLetters));
}

void Shard::load(kernels::Backend& backend, std::size_t slab) {
  if (slab >= slabs_.size() || slabs_[slab].content) return;
  kernels::SlabSource source = prepared_ ? std::move(*prepared_) : source_of(plans_[slab]);
  prepared_.reset();
  auto content = backend.make_slab();
  content->load(source);
  slabs_[slab] = {&plans_[slab], std::move(source.bounds), std::move(content)};
}

double Shard::for_each_slab(kernels::Backend& backend, const std::function<void(const LoadedSlab&)>& visit) {
  Stopwatch watch;
  load(backend, 0);
  double waited = watch.lap();
  for (std::size_t slab = 0; slab < slabs_.size(); ++slab) {
    auto next = std::async(std::launch::async, [&] { load(backend, slab + 1); });
    visit(slabs_[slab]);
    watch.lap();
    next.get();
    waited += watch.lap();
  }
  return waited;
}

std::uint64_t LoadedSlab::ordinal(std::uint32_t subject) const {
  const std::size_t at = piece_of(plan->first_records, subject);
  return plan->first_ordinals[at] + subject - plan->first_records[at];
}

}  // namespace shardblast
