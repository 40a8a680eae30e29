// Launchers' variables, and the choice among GPUs that are made up.
#include "cluster/placement.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <future>
#include <list>
#include <map>

#include "cluster/affinity.hpp"
#include "cluster/launcher.hpp"
#include "support/scoped_variable.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::optional<int> ranks_with(const std::map<const char*, std::string>& variables) {
  std::list<ScopedVariable> set;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMI_RANK", "PMI_PORT", "PMIX_RANK",
                           "PMIX_NAMESPACE", "SLURM_STEP_NUM_TASKS"})
    set.emplace_front(name, "");
  for (const auto& [name, value] : variables) set.emplace_front(name, value);
  return launched_ranks();
}

TEST(Launcher, SaysHowManyRanksThereAre) {
  EXPECT_EQ(ranks_with({}), 1);
  EXPECT_EQ(ranks_with({{"SLURM_NTASKS", "4"}}), 1);
  EXPECT_EQ(ranks_with({{"PMI_RANK", "0"}, {"PMI_SIZE", "1"}}), 1);
  EXPECT_EQ(
      ranks_with({{"PMIX_RANK", "0"}, {"PMIX_NAMESPACE", "slurm.pmix.7.0"}, {"SLURM_STEP_NUM_TASKS", "1"}}),
      1);
  EXPECT_EQ(ranks_with({{"SLURM_STEP_NUM_TASKS", "4"}}), 4);
  EXPECT_EQ(ranks_with({{"OMPI_COMM_WORLD_SIZE", "8"}, {"SLURM_STEP_NUM_TASKS", "1"}}), 8);
}

TEST(Launcher, MayLeaveTheCountToMpi) {
  EXPECT_EQ(ranks_with({{"PMIX_RANK", "0"}}), std::nullopt);
  EXPECT_EQ(ranks_with({{"PMI_PORT", "host:1"}, {"PMI_ID", "0"}, {"SLURM_STEP_NUM_TASKS", "1"}}),
            std::nullopt);
}

/// A letter for each GPU: w works, o is too old, f is full, and x does not answer at all.
Gpus made_up(const std::string& kinds) {
  const auto fail_if = [kinds](int gpu, char kind, const char* cause) {
    if (kinds.at(gpu) == kind) throw Error(Fault::kEngine, cause);
  };
  return {.count = [=] { return kernels::GpuCensus{static_cast<int>(kinds.size()), "there is none"}; },
          .uuid =
              [=](int gpu) {
                fail_if(gpu, 'x', "it is lost");
                return fmt::format("test {} {}", ::getpid(), gpu);
              },
          .pci_address = [](int) { return "none"; },
          .open = [=](int gpu) { fail_if(gpu, 'o', "it is too old"); },
          .free_bytes = [=](int gpu) { return std::uint64_t{1} << (kinds.at(gpu) == 'f' ? 20 : 34); }};
}

Placement place(const std::string& kinds, const RunOptions& options = {}) {
  const ScopedVariable outside_slurm("CUDA_VISIBLE_DEVICES", "");
  World alone;
  GpuOpening opening(alone, options, made_up(kinds));
  return place_ranks(alone, options, opening);
}

TEST(Placement, PassesOverGpusThatCannotServe) { EXPECT_EQ(place("ofxw").gpu, 3); }

TEST(Placement, FallsBackToTheCpuAndSaysWhy) {
  const Placement placement = place("of");
  EXPECT_EQ(placement.gpu, std::nullopt);
  EXPECT_FALSE(placement.all_on_gpus);
  EXPECT_THAT(placement.remark,
              AllOf(HasSubstr("using the CPU"), HasSubstr("GPU 0 cannot be used: it is too old"),
                    HasSubstr("GPU 1 cannot be used: it is busy")));
  EXPECT_THROW(place("of", {.device = Device::kGpu}), Error);
}

TEST(Placement, KeepsToTheMap) {
  const Placement first = place("www", {.gpu_map = {2}});
  EXPECT_EQ(place("www", {.gpu_map = {2}}).gpu, 2);
  EXPECT_EQ(place("wo", {.gpu_map = {1}}).gpu, std::nullopt);
  EXPECT_THROW(place("ww", {.gpu_map = {2}}), Error);
}

TEST(Placement, SeparateSearchesSpreadAndShareTheMemory) {
  std::vector<Placement> running;
  std::vector<std::pair<int, int>> places;
  for (int search = 0; search < 5; ++search) {
    const Placement& placement = running.emplace_back(place("wow"));
    places.emplace_back(placement.gpu.value(), placement.ranks_on_gpu);
  }
  using ::testing::Pair;
  EXPECT_THAT(places, ElementsAre(Pair(0, 1), Pair(2, 1), Pair(0, 2), Pair(2, 2), Pair(0, 3)));
  running.at(1) = {};
  EXPECT_EQ(place("wow").gpu, 2);
}

TEST(GpuChoice, StartsFromTheRanksNumber) { EXPECT_EQ(choose_gpu(6, {}, made_up("wwww")).gpu, 2); }

TEST(GpuChoice, SpreadsSearchesThatStartAtOnce) {
  std::vector<std::shared_future<GpuChoice>> choices(12);
  for (auto& choice : choices)
    choice = std::async(std::launch::async, [] { return choose_gpu(0, {}, made_up("wwww")); });
  std::vector<int> searches(4);
  for (const auto& choice : choices) ++searches.at(choice.get().gpu.value());
  EXPECT_THAT(searches, ElementsAre(3, 3, 3, 3));
}

TEST(ScopedAffinity, BoundsTheThreadsAndIsUndone) {
  const cpu_set_t before = allowed_cores();
  {
    const ScopedAffinity bound(parse_cpu_list(std::to_string(::sched_getcpu())));
    std::string warnings;
    EXPECT_EQ(
        place("", {.num_threads = 16, .notify = [&](std::string_view line) { warnings += line; }}).threads,
        1);
    EXPECT_TRUE(CPU_COUNT(&before) == 1 || warnings.find("--bind-to none") != std::string::npos) << warnings;
  }
  const cpu_set_t after = allowed_cores();
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

}  // namespace
}  // namespace shardblast::testing
