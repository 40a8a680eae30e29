// Stands in for nccl.cpp in a build without NCCL.
#include "cluster/nccl.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {
[[noreturn]] void refuse() { fail(Fault::kEngine, "this build has no NCCL support"); }
}  // namespace

void load_nccl() { refuse(); }

std::string make_nccl_id() { refuse(); }

std::unique_ptr<Nccl> start_nccl(const std::string& /*id*/, int /*rank*/, int /*ranks*/, int /*device*/,
                                 const std::stop_token& /*stop*/) {
  refuse();
}

}  // namespace shardblast
