#include "cluster/gpu_choice.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {

/// A GPU with less free is taken for busy.
constexpr std::uint64_t kLeastFreeBytes = std::uint64_t{256} << 20;

std::vector<int> candidates_of(int local_rank, int visible, const std::vector<int>& map) {
  if (!map.empty()) {
    const int gpu = map[static_cast<std::size_t>(local_rank) % map.size()];
    if (gpu < 0 || gpu >= visible)
      fail(Fault::kInput, "-gpu_map names GPU {}, but this rank sees {}, numbered from 0", gpu, visible);
    return {gpu};
  }
  std::vector<int> gpus;
  gpus.reserve(static_cast<std::size_t>(visible));
  for (int step = 0; step < visible; ++step) gpus.push_back((local_rank + step) % visible);
  return gpus;
}

/// Sets `choice` to the lowest free seat, or else to the first GPU without one. If a GPU fails, it is that
/// one.
void take_seat(GpuChoice& choice, const std::vector<int>& candidates, const Gpus& gpus) {
  std::vector<std::string> uuids;  // asked for late: as a rule, the first GPU is free
  for (std::uint32_t number = 0; number < GpuSeat::kSeats; ++number) {
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      choice.gpu = candidates[at];
      if (number == 0) uuids.push_back(gpus.uuid(candidates[at]));
      choice.uuid = uuids[at];
      choice.seat = GpuSeat::take(choice.uuid, number);
      if (choice.seat) return;
    }
  }
  choice = {.gpu = candidates.front(), .uuid = uuids.front()};
}

}  // namespace

GpuChoice choose_gpu(int local_rank, const std::vector<int>& map, const Gpus& gpus) {
  const kernels::GpuCensus census = gpus.count();
  if (census.count == 0) return {.why_none = census.why_none};
  std::vector<std::string> reasons;
  for (std::vector<int> candidates = candidates_of(local_rank, census.count, map); !candidates.empty();) {
    GpuChoice choice;
    try {
      take_seat(choice, candidates, gpus);
      gpus.open(choice.gpu.value());
      if (const std::uint64_t free = gpus.free_bytes(choice.gpu.value()); free < kLeastFreeBytes)
        fail(Fault::kMemory, "it is busy, with only {} MiB free", free >> 20);
      choice.pci_address = gpus.pci_address(choice.gpu.value());
      return choice;
    } catch (const Error& error) {
      reasons.push_back(fmt::format("GPU {} cannot be used: {}", choice.gpu.value(), error.what()));
      std::erase(candidates, choice.gpu.value());
    }
  }
  return {.why_none = fmt::format("{}", fmt::join(reasons, "; "))};
}

}  // namespace shardblast
