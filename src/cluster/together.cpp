#include "cluster/together.hpp"

#include <fmt/format.h>

#include "cluster/message.hpp"

namespace shardblast {
namespace {

struct Outcome {
  Fault fault = Fault::kInput;
  std::string label;
  std::string message;  ///< empty for success
};

}  // namespace

std::string rank_label(const World& world) {
  return world.size() == 1 ? "" : fmt::format("rank {} on {}: ", world.rank(), World::host());
}

void together(World& world, const std::function<void()>& step) {
  Outcome own;
  try {
    step();
  } catch (const Error& error) {
    own = {error.fault(), rank_label(world), error.what()};
  }
  const auto failed = static_cast<int>(world.least(own.message.empty() ? world.size() : world.rank()));
  if (failed == world.size()) return;
  const auto first = unpack<Outcome>(world.broadcast(pack(own), failed));
  throw SharedError(first.fault, first.label + first.message);
}

}  // namespace shardblast
