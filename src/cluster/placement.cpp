#include "cluster/placement.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <set>
#include <thread>

#include "cluster/affinity.hpp"
#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "kernels/gpu.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

struct Seat {
  std::string host;
  std::string gpu;  ///< its UUID, as indexes differ from rank to rank
  cpu_set_t cores{};
};

/// Ranks that may run on the same cores divide them.
std::uint32_t share_of_cores(const Seat& own, const std::vector<Seat>& seats) {
  const auto sharers = std::ranges::count_if(
      seats, [&](const Seat& seat) { return seat.host == own.host && CPU_EQUAL(&seat.cores, &own.cores); });
  return static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(1, CPU_COUNT(&own.cores) / sharers));
}

int choose_gpu(const World& world, int visible, const std::vector<int>& map) {
  if (map.empty()) return world.local_rank() % visible;
  const int gpu = map[static_cast<std::size_t>(world.local_rank()) % map.size()];
  if (gpu < 0 || gpu >= visible)
    fail(Fault::kInput, "-gpu_map names GPU {}, but this rank sees {}, numbered from 0", gpu, visible);
  return gpu;
}

/// Only if enough of the rank's cores are near it: half the cores would cost more than the distance.
void move_near_gpu(int gpu, const cpu_set_t& allowed, std::uint32_t threads) {
  cpu_set_t near = cores_near(kernels::gpu_pci_address(gpu));
  CPU_AND(&near, &near, &allowed);
  if (static_cast<std::uint32_t>(CPU_COUNT(&near)) >= threads &&
      ::sched_setaffinity(0, sizeof near, &near) != 0) {
    fail(Fault::kEngine, "cannot move to the cores near GPU {}: {}", gpu, system_reason());
  }
}

void announce(const Placement& placement, const std::vector<Seat>& seats, const std::string& why_no_gpu,
              const RunOptions& options) {
  const auto on_gpus = std::ranges::count_if(seats, [](const Seat& seat) { return !seat.gpu.empty(); });
  if (options.device == Device::kAuto) {
    options.notify(
        on_gpus == 0 ? "-device auto: using the CPU, because " + why_no_gpu
                     : fmt::format("-device auto: using the GPU on {} of {} rank(s)", on_gpus, seats.size()));
  }
  if (!options.num_threads && placement.threads == 1 &&
      std::thread::hardware_concurrency() >= 4 * seats.size()) {
    options.notify("warning: each rank may use only one core; give mpirun --bind-to none, or srun -c");
  }
}

}  // namespace

Placement place_ranks(World& world, const RunOptions& options) {
  Placement placement;
  Seat own{.host = World::host()};
  kernels::GpuCensus census;
  together(world, [&] {
    if (::sched_getaffinity(0, sizeof own.cores, &own.cores) != 0) {
      fail(Fault::kEngine, "cannot tell which cores to use: {}", system_reason());
    }
    if (options.device == Device::kCpu) return;
    census = kernels::count_gpus();
    if (census.count > 0) {
      placement.gpu = choose_gpu(world, census.count, options.gpu_map);
      own.gpu = kernels::gpu_uuid(*placement.gpu);
    } else if (options.device == Device::kGpu) {
      fail(Fault::kEngine, "-device gpu: there is no GPU to use, because {}", census.why_none);
    }
  });

  std::vector<Seat> seats;
  std::set<std::string> gpus;
  for (const std::string& message : world.all_gather(pack(own))) {
    const Seat& seat = seats.emplace_back(unpack<Seat>(message));
    if (!seat.gpu.empty() && !gpus.insert(seat.gpu).second) placement.gpus_shared = true;
  }
  placement.all_on_gpus = std::ranges::none_of(seats, [](const Seat& seat) { return seat.gpu.empty(); });
  placement.threads = options.num_threads.value_or(share_of_cores(own, seats));
  placement.ranks_on_host = static_cast<std::uint32_t>(world.local_size());
  if (placement.gpu) {
    placement.ranks_on_gpu = static_cast<std::uint32_t>(std::ranges::count(seats, own.gpu, &Seat::gpu));
    move_near_gpu(*placement.gpu, own.cores, placement.threads);
  }
  if (world.is_root()) announce(placement, seats, census.why_none, options);
  return placement;
}

}  // namespace shardblast
