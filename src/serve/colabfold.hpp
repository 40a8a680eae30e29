// The protocol of ColabFold's MSA server: a client submits sequences, polls its ticket, and downloads an
// archive.
#pragma once

#include "serve/queue.hpp"

namespace shardblast::serve {

/// Any other path is a 404. `notify` is told why a ticket failed, which the clients do not show.
Handler make_colabfold_handler(const Service& service, JobQueue& queue, Notify notify);

}  // namespace shardblast::serve
