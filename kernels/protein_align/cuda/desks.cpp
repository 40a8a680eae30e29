#include "kernels/protein_align/cuda/desks.hpp"

#include "kernels/protein_align/cuda/jobs.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr std::uint32_t kDesks = 32;
constexpr std::uint64_t kLeastDeskBytes = 64 << 10;
constexpr std::uint64_t kMostDeskBytes = 12 << 20;
constexpr std::uint64_t kLeastSlotBytes = 128 << 10;
constexpr std::uint64_t kMostSlotBytes = 3 << 20;
constexpr std::uint64_t kAlignment = 256;

}  // namespace

Desks::Desks(const Gpu& gpu, const GpuSettings& settings)
    : gpu_(gpu), least_host_seconds_(settings.least_wave_seconds) {
  const std::uint64_t half = settings.aligning_bytes / 2;
  if (half / kDesks < kLeastDeskBytes) return;
  desk_bytes_ = static_cast<std::uint32_t>(std::min(half / kDesks, kMostDeskBytes) / kAlignment * kAlignment);
  // With less memory there are smaller slots, and then fewer. The host takes the sides that are too long for
  // them.
  const std::uint64_t traces = settings.aligning_bytes - std::uint64_t{kDesks} * desk_bytes_;
  const std::uint64_t resident = std::uint64_t{4} * gpu.multiprocessors;
  slots_.bytes = static_cast<std::uint32_t>(std::clamp(traces / resident, kLeastSlotBytes, kMostSlotBytes) /
                                            kAlignment * kAlignment);
  slots_.count = static_cast<std::uint32_t>(std::min(traces / slots_.bytes, resident));
}

void Desks::prepare() {
  if (!has_room()) return;
  std::call_once(prepared_, [&] {
    const std::size_t desks = std::size_t{kDesks} * desk_bytes_;
    const std::size_t traces = std::size_t{slots_.count} * slots_.bytes;
    const std::size_t flags = slots_.count * sizeof *slots_.is_taken;
    slots_.memory = memory_.reserve(desks + traces + flags) + desks;
    slots_.is_taken = reinterpret_cast<std::uint32_t*>(slots_.memory + traces);
    const Stream stream;
    check(cudaMemsetAsync(slots_.is_taken, 0, flags, stream.get()), "clear memory");
    load_wave_kernels();
    stream.wait();
  });
}

std::unique_ptr<ProteinJobs> Desks::make_jobs() {
  check(cudaSetDevice(gpu_.device), "select the GPU");
  prepare();
  const auto give_back = [this](Desk* desk) {
    const std::scoped_lock lock(mutex_);
    free_.emplace_back(desk);
  };
  std::unique_lock lock(mutex_);
  if (has_room() && free_.empty() && opened_ < kDesks) {
    std::uint8_t* memory = memory_.get() + std::size_t{opened_++} * desk_bytes_;
    lock.unlock();
    auto desk = std::make_unique<Desk>(Desk{.memory = memory, .bytes = desk_bytes_});
    void* pinned = nullptr;
    check(cudaHostAlloc(&pinned, desk_bytes_ / 2, cudaHostAllocDefault), "pin host memory");
    desk->pinned.reset(static_cast<std::uint8_t*>(pinned));
    lock.lock();
    free_.reserve(kDesks);
    free_.push_back(std::move(desk));
  }
  LentDesk desk(nullptr, give_back);
  if (!free_.empty()) {
    desk.reset(free_.back().release());
    free_.pop_back();
  }
  lock.unlock();
  return make_gpu_jobs(std::move(desk), gpu_, slots_, least_host_seconds_);
}

}  // namespace shardblast::kernels::cuda
