// Steps that may fail on every rank at once, and should then give one message rather than hundreds.
#pragma once

#include <functional>
#include <string>

#include "cluster/world.hpp"
#include "shardblast/error.hpp"

namespace shardblast {

/// Thrown on every rank, so the job can end in good order.
class SharedError : public Error {
 public:
  using Error::Error;
};

/// Runs `step`, which must not communicate. If it fails anywhere, all ranks throw the lowest rank's error.
void together(World& world, const std::function<void()>& step);

/// "rank 3 on host: ", or nothing for a rank that is alone.
std::string rank_label(const World& world);

}  // namespace shardblast
