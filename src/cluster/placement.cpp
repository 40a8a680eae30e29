#include "cluster/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "cluster/affinity.hpp"
#include "cluster/launcher.hpp"
#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

struct Site {
  std::string host;
  std::string gpu;  ///< its UUID, as indexes differ from rank to rank
  cpu_set_t cores{};
};

std::uint32_t count_of(const cpu_set_t& cores) { return static_cast<std::uint32_t>(CPU_COUNT(&cores)); }

/// Ranks that may run on the same cores divide them.
std::uint32_t share_of_cores(const Site& own, const std::vector<Site>& sites) {
  const auto sharers = std::ranges::count_if(
      sites, [&](const Site& site) { return site.host == own.host && CPU_EQUAL(&site.cores, &own.cores); });
  return std::max(1U, count_of(own.cores) / static_cast<std::uint32_t>(sharers));
}

/// Only if enough of the rank's cores are near it: half the cores would cost more than the distance.
std::optional<cpu_set_t> cores_for(const std::string& address, const cpu_set_t& allowed,
                                   std::uint32_t threads) {
  cpu_set_t near = cores_near(address);
  CPU_AND(&near, &near, &allowed);
  return count_of(near) >= threads ? std::optional(near) : std::nullopt;
}

void refuse_cpu(const RunOptions& options, const std::string& why_no_gpu) {
  if (options.device == Device::kGpu)
    fail(Fault::kEngine, "-device gpu: there is no GPU to use, because {}", why_no_gpu);
  if (options.device == Device::kAuto && slurm_gave_gpus()) {
    fail(Fault::kEngine,
         "this Slurm job asked for GPUs, but there is no GPU to use, because {}; for the CPU, give -device "
         "cpu "
         "or set CUDA_VISIBLE_DEVICES to nothing",
         why_no_gpu);
  }
}

std::string describe_choice(const std::vector<Site>& sites, const std::string& why_no_gpu) {
  const auto on_gpus = std::ranges::count_if(sites, [](const Site& site) { return !site.gpu.empty(); });
  if (on_gpus == 0) return "-device auto: using the CPU, because " + why_no_gpu;
  return fmt::format("-device auto: using the GPU on {} of {} rank(s)", on_gpus, sites.size());
}

void warn_of_binding(const RunOptions& options, std::uint32_t cores, std::uint32_t ranks_on_host) {
  const std::uint32_t on_host = std::thread::hardware_concurrency();
  const bool has_too_few = options.num_threads ? cores < std::min(*options.num_threads, on_host)
                                               : cores == 1 && on_host >= 4 * ranks_on_host;
  if (has_too_few) {
    options.notify(
        fmt::format("warning: this process may use only {} of the host's {} cores; give mpirun --bind-to "
                    "none, or srun -c",
                    cores, on_host));
  }
}

}  // namespace

GpuOpening::GpuOpening(const World& world, const RunOptions& options, Gpus gpus) {
  if (options.device != Device::kCpu)
    choice_ =
        std::async(std::launch::async, choose_gpu, world.local_rank(), options.gpu_map, std::move(gpus));
}

GpuChoice GpuOpening::wait() { return choice_.valid() ? choice_.get() : GpuChoice{.why_none = why_none_}; }

Placement place_ranks(World& world, const RunOptions& options, GpuOpening& opening) {
  Site own{.host = World::host()};
  GpuChoice choice;
  together(world, [&] {
    own.cores = allowed_cores();
    choice = opening.wait();
    own.gpu = choice.uuid;
    if (!choice.gpu) refuse_cpu(options, choice.why_none);
  });

  Placement placement{.gpu = choice.gpu, .seat = choice.seat};
  std::vector<Site> sites;
  std::set<std::string> gpus;
  for (const std::string& message : world.all_gather(pack(own))) {
    const Site& site = sites.emplace_back(unpack<Site>(message));
    if (!site.gpu.empty() && !gpus.insert(site.gpu).second) placement.gpus_shared = true;
  }
  placement.all_on_gpus = std::ranges::none_of(sites, [](const Site& site) { return site.gpu.empty(); });
  placement.threads = std::min(options.num_threads.value_or(share_of_cores(own, sites)), count_of(own.cores));
  placement.ranks_on_host = static_cast<std::uint32_t>(world.local_size());
  if (choice.gpu) {
    placement.ranks_on_gpu =
        std::max(static_cast<std::uint32_t>(std::ranges::count(sites, own.gpu, &Site::gpu)),
                 GpuSeat::count_taken(own.gpu));
    placement.cores = cores_for(choice.pci_address, own.cores, placement.threads);
  }
  if (options.device == Device::kAuto) placement.remark = describe_choice(sites, choice.why_none);
  if (world.is_root()) warn_of_binding(options, count_of(own.cores), placement.ranks_on_host);
  return placement;
}

}  // namespace shardblast
