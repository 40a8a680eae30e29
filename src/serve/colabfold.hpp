// The protocol of ColabFold's MSA server: a client submits sequences, polls its ticket, and downloads an
// archive.
#pragma once

#include "serve/queue.hpp"

namespace shardblast::serve {

struct ColabFold {
  /// Any other path is a 404.
  Handler answer;
  /// Drops the tickets that have expired, or are too many or too large. Safe from any thread.
  std::function<void()> sweep;
};

/// `notify` is told why a ticket failed, which the clients do not show.
ColabFold make_colabfold(const Service& service, JobQueue& queue, Notify notify);

}  // namespace shardblast::serve
