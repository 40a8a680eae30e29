#pragma once

#include <stop_token>

#include "search/batch.hpp"

namespace shardblast {

struct AlignRoom {
  std::uint64_t for_hits;  ///< of a batch, until they are written
  std::uint64_t for_one_query;
  std::uint64_t for_text = 0;  ///< that several ranks make at once; 0 if rank 0 wants hits
};

/// Turns the candidates of the batch's next queries into hits, until the room is used or `stop` is asked for.
/// It does not communicate.
void align(Batch& batch, const Settings& settings, const AlignRoom& room, kernels::Backend& backend,
           const std::stop_token& stop);

}  // namespace shardblast
