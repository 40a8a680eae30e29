#include "kernels/protein_align/cuda/desks.hpp"

#include "kernels/protein_align/cuda/jobs.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr std::uint32_t kDesks = 32;
constexpr std::uint64_t kLeastDeskBytes = 64 << 10;
constexpr std::uint64_t kMostDeskBytes = 16 << 20;
constexpr std::uint64_t kAlignment = 256;

}  // namespace

Desks::Desks(const Gpu& gpu, const GpuSettings& settings)
    : gpu_(gpu), least_host_seconds_(settings.least_wave_seconds) {
  const std::uint64_t half = settings.aligning_bytes / 2;
  if (half / kDesks < kLeastDeskBytes) return;
  desk_bytes_ = static_cast<std::uint32_t>(std::min(half / kDesks, kMostDeskBytes) / kAlignment * kAlignment);
  // With less memory there are fewer slots, and then shorter ones. The host takes the sides that are longer.
  const std::uint64_t rows = half / (kAligningWarps * kTraceRowBytes);
  slots_.rows = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(rows / gpu.multiprocessors, 256, 2048));
  slots_.count = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(rows / slots_.rows, std::uint64_t{4} * gpu.multiprocessors));
}

void Desks::allocate() {
  const std::size_t desks = std::size_t{kDesks} * desk_bytes_;
  const std::size_t traces = std::size_t{slots_.count} * slots_.rows * kAligningWarps * kTraceRowBytes;
  const std::size_t flags = slots_.count * sizeof *slots_.is_taken;
  std::uint8_t* memory = memory_.reserve(desks + traces + flags);
  slots_.is_taken = reinterpret_cast<std::uint32_t*>(memory + desks + traces);
  const Stream stream(Stream::Waiting::kSleeps, Stream::Priority::kHigh);
  check(cudaMemsetAsync(slots_.is_taken, 0, flags, stream.get()), "clear memory");
  stream.wait();
  slots_.memory = memory + desks;
}

std::unique_ptr<ProteinJobs> Desks::make_jobs() {
  const std::scoped_lock lock(mutex_);
  if (!has_room() || (free_.empty() && opened_ == kDesks)) return cpu::make_protein_jobs();
  check(cudaSetDevice(gpu_.device), "select the GPU");
  if (slots_.memory == nullptr) allocate();
  if (free_.empty()) {
    free_.reserve(kDesks);
    Desk& desk = *free_.emplace_back(std::make_unique<Desk>());
    desk.memory = memory_.get() + std::size_t{opened_++} * desk_bytes_;
    desk.bytes = desk_bytes_;
  }
  const auto give_back = [this](Desk* desk) {
    const std::scoped_lock giving(mutex_);
    free_.emplace_back(desk);
  };
  LentDesk desk(free_.back().release(), give_back);
  free_.pop_back();
  return make_gpu_jobs(std::move(desk), gpu_, slots_, least_host_seconds_);
}

}  // namespace shardblast::kernels::cuda
