// Runs on two ranks. Both claim that GPU 0 is theirs alone, so NCCL fails to start, with a GPU or without
// one.
#include "cluster/merger.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <thread>

#include "cluster/together.hpp"

namespace shardblast {
namespace {

World& world() {
  static World joined = World::join();
  return joined;
}

Placement false_placement() { return {.gpu = 0, .all_on_gpus = true}; }

/// Rank 0 has ordinals 0, 2 and 4, and rank 1 has 1, 3 and 5. The higher the better.
std::size_t share_of_best_three(Merger& merger) {
  std::vector<std::vector<HitOrder>> lists(1);
  for (int ordinal = world().rank(); ordinal < 6; ordinal += 2) lists[0].emplace_back(1e-9, 50, ordinal);
  merger.keep_best(lists, 3, std::identity{});
  return lists[0].size();
}

TEST(Merger, FallsBackToMpiWithAWarningWhenNcclCannotStart) {
  ASSERT_EQ(world().size(), 2);
  std::string messages;
  Merger merger(world(), false_placement(), {.notify = [&](std::string_view line) { messages += line; }},
                true);
  // NCCL is tried beside the cuts, once the job has run for a while.
  for (int cuts = 0; cuts < 2000 && world().least(messages.empty() ? 1 : 0) == 1; ++cuts) {
    EXPECT_EQ(share_of_best_three(merger), world().is_root() ? 1 : 2);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_EQ(merger.transport(), "mpi");
  EXPECT_EQ(messages.find("warning: merging through MPI instead") != std::string::npos, world().is_root())
      << messages;
}

TEST(Merger, FailsOnEveryRankWhenNcclWasAskedForAndCannotStart) {
  const auto merge = [] {
    Merger merger(world(), false_placement(), {.merge = Merge::kNccl}, true);
    share_of_best_three(merger);
  };
  EXPECT_THROW(merge(), SharedError);
}

}  // namespace
}  // namespace shardblast

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  shardblast::world().finish();
  return status;
}
