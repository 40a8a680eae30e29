// Stands in for mpi.cpp in a build without MPI, where every world is one process.
#include "cluster/launcher.hpp"
#include "cluster/world.hpp"
#include "support/fail.hpp"

namespace shardblast {

struct World::Mpi {};

World::World() = default;
World::World(World&&) noexcept = default;
World::~World() = default;

World World::join() {
  const std::optional<int> launched = launched_ranks();
  if (launched && *launched <= 1) return {};
  fail(Fault::kEngine,
       "{}, but this build of shardblast has no MPI, so each would do all the work: start just one, or use "
       "the conda package or a build from source; to run each task's own command, set SHARDBLAST_ALONE=1",
       launched ? fmt::format("{} tasks were started", *launched)
                : "a launcher may have started several tasks");
}

// NOLINTBEGIN(readability-convert-member-functions-to-static)
World World::split(int /*colour*/) { return {}; }

std::string World::broadcast(std::string message, int /*from*/) { return message; }

std::vector<Parcel> World::route(std::vector<Parcel> parcels) {
  for (Parcel& parcel : parcels) parcel.from = 0;
  return parcels;
}

void World::sum(std::span<std::uint32_t> /*values*/) {}
void World::max(std::span<std::uint64_t> /*values*/) {}
void World::raise_alarm(int /*status*/, const std::string& /*message*/) const {}
void World::check_for_alarm() const {}
void World::finish() {}
void World::abort(int /*status*/) {}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace shardblast
