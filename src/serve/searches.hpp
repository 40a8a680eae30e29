// The server's side of -server.
#pragma once

#include "serve/queue.hpp"

namespace shardblast::serve {

/// GET /info: the fields by which a client tells whether this server can answer it, and some counts.
Reply describe_service(const Service& service, JobQueue& queue);

/// POST /search, with the fields of request.hpp, "stamp" and "queries". The reply has "wait" while there is
/// no answer. Then comes "error"; or else "header", any of "notice", "text", "msa:FILE", "out_pssm:ENDING"
/// and "out_ascii_pssm:ENDING", and "footer".
Reply answer_search(const Call& call, const Service& service, JobQueue& queue);

}  // namespace shardblast::serve
