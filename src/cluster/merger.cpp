#include "cluster/merger.hpp"

#include <cstdlib>

#include "cluster/together.hpp"
#include "support/fail.hpp"

namespace shardblast {

Merger::Merger(World& world, const Placement& placement, const RunOptions& options, bool announces)
    : world_(world), wanted_(options.merge), notify_(options.notify) {
  if (wanted_ == Merge::kNccl && !placement.all_on_gpus) {
    throw SharedError(Fault::kEngine, "-merge nccl needs a GPU on every rank; use -merge mpi or auto");
  }
  if (world.size() == 1 || wanted_ == Merge::kMpi) return;
  const bool suits_nccl = placement.all_on_gpus && !placement.gpus_shared;
  if (announces && wanted_ == Merge::kAuto) {
    remark_ = suits_nccl ? "-merge auto: using NCCL"
                         : "-merge auto: using MPI, as not every rank has a GPU of its own";
  } else if (announces && placement.gpus_shared) {
    notify_("warning: ranks share a GPU, so NCCL runs over sockets; that serves only for tests");
  }
  if (placement.gpu && (suits_nccl || wanted_ == Merge::kNccl)) {
    try_nccl([&] { start_nccl_together(*placement.gpu, placement.gpus_shared); });
  }
}

template <class Step>
void Merger::try_nccl(const Step& step) {
  try {
    step();
  } catch (const SharedError& error) {
    if (wanted_ == Merge::kNccl) throw;
    nccl_.reset();
    if (world_.is_root()) notify_(fmt::format("warning: merging through MPI instead: {}", error.what()));
  }
}

/// NCCL refuses two ranks on one GPU unless it takes them for different hosts.
void Merger::pretend_own_host() {
  const auto set_default = [&](const char* name, const std::string& value) {
    if (std::getenv(name) == nullptr) nccl_variables_.emplace_back(name, value);
  };
  set_default("NCCL_HOSTID", fmt::format("shardblast-rank-{}", world_.rank()));
  if (world_.local_size() == world_.size()) {
    set_default("NCCL_SOCKET_IFNAME", "lo");
    set_default("NCCL_IB_DISABLE", "1");
  }
}

void Merger::start_nccl_together(int gpu, bool gpus_shared) {
  std::string id;
  together(world_, [&] {
    if (gpus_shared) pretend_own_host();
    load_nccl();
    if (world_.is_root()) id = make_nccl_id();
  });
  id = world_.broadcast(id);
  together(world_, [&] { nccl_ = start_nccl(id, world_.rank(), world_.size(), gpu); });
}

std::vector<std::size_t> Merger::count_kept(std::span<const std::vector<HitOrder>> keys, std::size_t k) {
  // Ranks meet through MPI first: there they wait asleep and without a deadline, and NCCL's kernels spin.
  if (nccl_) together(world_, [] {});
  if (nccl_ && !nccl_started_) {
    try_nccl([&] { together(world_, [&] { nccl_->wait_until_started(); }); });
    nccl_started_ = true;
  }
  return count_among_best(keys, k, [&](std::span<std::uint32_t> values) {
    if (world_.size() > 1) bytes_summed_ += values.size_bytes();
    if (nccl_) {
      nccl_->sum(values);
    } else {
      world_.sum(values);
    }
  });
}

std::string_view Merger::transport() const {
  if (world_.size() == 1) return "none";
  return nccl_ ? "nccl" : "mpi";
}

}  // namespace shardblast
