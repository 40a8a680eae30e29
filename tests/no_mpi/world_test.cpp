#include "cluster/world.hpp"

#include <gmock/gmock.h>

#include "shardblast/error.hpp"
#include "support/scoped_variable.hpp"

namespace shardblast {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(World, OneTaskIsAWholeJob) {
  const ScopedVariable ranks("OMPI_COMM_WORLD_SIZE", "1");
  World world = World::join().split(0);
  EXPECT_EQ(world.size(), 1);
  EXPECT_THAT(world.all_gather("own"), ElementsAre("own"));
  EXPECT_EQ(world.least(7), 7U);
}

TEST(World, RefusesSeveralTasks) {
  const ScopedVariable ranks("OMPI_COMM_WORLD_SIZE", "4");
  EXPECT_THAT(&World::join, ThrowsMessage<Error>(AllOf(HasSubstr("4 tasks"), HasSubstr("has no MPI"))));
}

TEST(World, RefusesALauncherThatHidesItsCount) {
  const ScopedVariable rank("PMIX_RANK", "0");
  EXPECT_THAT(&World::join, ThrowsMessage<Error>(HasSubstr("SHARDBLAST_ALONE=1")));
}

}  // namespace
}  // namespace shardblast
