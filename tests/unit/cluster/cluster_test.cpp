// What the system says of memory and cores, and counts past 2^32.
#include <gmock/gmock.h>

#include "cluster/affinity.hpp"
#include "cluster/top_k.hpp"
#include "database/hdf5/writer.hpp"
#include "shard/memory_plan.hpp"
#include "shard/slab.hpp"
#include "support/host_memory.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;

std::vector<int> cores_in(std::string_view list) {
  const cpu_set_t set = parse_cpu_list(list);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

TEST(CpuList, HoldsRangesAndSingleCores) {
  EXPECT_THAT(cores_in("0-2,7,32-33"), ElementsAre(0, 1, 2, 7, 32, 33));
  EXPECT_THAT(cores_in("1023-4294967295"), ElementsAre(1023));
}

TEST(CpuList, IsEmptyWhereItMakesNoSense) {
  for (const char* list : {"", "none", "5-3", "-1", "2-"}) EXPECT_THAT(cores_in(list), ElementsAre()) << list;
}

std::uint64_t limit_with(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    root.write(name, text);
  }
  return host_memory_limit(root.path());
}

TEST(Cgroup, OfVersion2GivesTheLowestLimitOnTheWayUp) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/slurm/job/step/task\n"},
                        {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                        {"sys/fs/cgroup/slurm/job/memory.max", "5000\n"},
                        {"sys/fs/cgroup/slurm/job/step/memory.max", "7000\n"},
                        {"sys/fs/cgroup/slurm/job/step/task/memory.max", "max\n"}}),
            5000);
}

TEST(Cgroup, OfVersion1IsThatOfTheMemoryController) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:/job\n0::/\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                        {"sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n"},
                        {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "6000\n"}}),
            6000);
}

TEST(Cgroup, WithoutALimitLeavesTheHostsMemory) {
  EXPECT_GT(limit_with({}), 1 << 28);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            limit_with({}));
}

constexpr std::uint64_t kFourBillion = std::uint64_t{1} << 32;

TEST(HugeCounts, KeepTheirOrderInAHitOrder) {
  const HitOrder later(1e-5, 50, kFourBillion + 1);
  EXPECT_EQ(later.ordinal(), kFourBillion + 1);
  EXPECT_LT(later, HitOrder(1e-5, 50, 2));
  EXPECT_LT(HitOrder(0, kFourBillion, 0), HitOrder(0, 50, 0));
}

TEST(HugeCounts, SurviveTheIndexTheShardsAndTheSlabs) {
  constexpr std::size_t kShards = 3;
  const Scratch folder;
  // Planning reads only the index, so the added chunks need no data.
  StoredIndex index =
      build_database({.inputs = {folder.write("in.fa", ">one\nMKV\n")}, .database = folder / "db"});
  for (int chunk = 0; chunk < 4096; ++chunk) index.add({.records = 1 << 21, .letters = 1 << 27});
  index.chunk_files.resize(index.chunks.size(), index.chunk_files.front());
  write_index({folder / "db"}, index);
  const Database database(folder / "db");
  ASSERT_EQ(database.index().records(), 2 * kFourBillion + 1);
  ASSERT_EQ(database.index().letters(), 128 * kFourBillion + 3);

  std::uint64_t records = 0;
  std::uint64_t last_ordinal = 0;
  for (std::size_t shard = 0; shard < kShards; ++shard) {
    const MemoryPlan memory = plan_memory(database, plan_shard(database, shard, kShards),
                                          {.host = 16 * kFourBillion, .gpu = 20 * kFourBillion});
    EXPECT_FALSE(memory.resident);
    std::uint64_t letters = 0;
    for (const std::vector<Piece>& pieces : memory.slabs) {
      SlabPlan plan{.database = &database};
      for (const Piece& piece : pieces) plan.add(piece);
      EXPECT_LT(plan.bytes(), kFourBillion);
      letters += plan.bytes();
      records += plan.entries();
      const LoadedSlab slab{.plan = &plan};
      last_ordinal = std::max(last_ordinal, slab.ordinal(static_cast<std::uint32_t>(plan.entries() - 1)));
    }
    EXPECT_NEAR(static_cast<double>(letters), static_cast<double>(index.letters()) / kShards, 1 << 27);
  }
  EXPECT_EQ(records, index.records());
  EXPECT_EQ(last_ordinal, index.records() - 1);
}

}  // namespace
}  // namespace shardblast::testing
