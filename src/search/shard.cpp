#include "search/shard.hpp"

#include <future>

#include "kernels/stopwatch.hpp"

namespace shardblast {

Shard::Shard(const Database& database, const std::vector<std::size_t>& chunks, std::uint64_t slab_bytes) {
  for (const std::size_t number : chunks) {
    const Chunk& chunk = database.index().chunks[number];
    if (plans_.empty() ||
        plans_.back().bytes() + slab_bytes_of(chunk, database.index().molecule) > slab_bytes) {
      plans_.push_back({.database = &database});
    }
    plans_.back().add(number);
    letters_ += chunk.letters;
  }
  slabs_.resize(plans_.size());
}

void Shard::prepare() {
  if (!plans_.empty()) prepared_ = plans_.front().source();
}

void Shard::load(kernels::Backend& backend, std::size_t slab) {
  if (slab >= slabs_.size() || slabs_[slab].content) return;
  kernels::SlabSource source = prepared_ ? std::move(*prepared_) : plans_[slab].source();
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

}  // namespace shardblast
