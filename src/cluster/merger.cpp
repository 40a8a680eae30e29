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
  // Ranks that the user has given hosts of their own may share a GPU; that serves for tests.
  const bool are_apart =
      !placement.gpus_shared || world.least(std::getenv("NCCL_HOSTID") != nullptr ? 1 : 0) == 1;
  const bool suits_nccl = placement.all_on_gpus && are_apart;
  if (announces && wanted_ == Merge::kAuto) {
    remark_ = suits_nccl ? "-merge auto: using MPI, and NCCL once it has started"
                         : "-merge auto: using MPI, as not every rank has a GPU of its own";
  } else if (announces && placement.gpus_shared) {
    notify_("warning: ranks share a GPU, so NCCL runs over sockets; that serves only for tests");
  }
  if (suits_nccl || wanted_ == Merge::kNccl) gpu_ = placement.gpu;
  if (wanted_ != Merge::kNccl) return;
  if (placement.gpus_shared) pretend_own_host();
  load_nccl_beside();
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

void Merger::load_nccl_beside() {
  loading_ = std::async(std::launch::async, [is_root = world_.is_root()] {
    load_nccl();
    return is_root ? make_nccl_id() : "";
  });
}

template <class T>
bool Merger::is_ready_everywhere(const std::future<T>& step) {
  return step.valid() &&
         (wanted_ == Merge::kNccl ||
          world_.least(step.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? 1 : 0) == 1);
}

void Merger::advance_nccl() {
  // A shorter job would spend longer on ending the start than NCCL could save.
  constexpr double kWorthStartingSeconds = 2;
  if (!loading_.valid() && !starting_.valid() &&
      world_.least(age_.seconds() > kWorthStartingSeconds ? 1 : 0) == 1)
    load_nccl_beside();
  if (is_ready_everywhere(loading_)) {
    std::string id;
    together(world_, [&] { id = loading_.get(); });
    starting_ = std::async(std::launch::async, start_nccl, world_.broadcast(id), world_.rank(), world_.size(),
                           gpu_.value(), ending_.get_token());
  }
  if (is_ready_everywhere(starting_)) together(world_, [&] { nccl_ = starting_.get(); });
}

std::vector<std::size_t> Merger::count_kept(std::span<const std::vector<HitOrder>> keys, std::size_t k) {
  try {
    if (gpu_ && !nccl_) advance_nccl();
  } catch (const SharedError& error) {
    if (wanted_ == Merge::kNccl) throw;
    gpu_.reset();
    nccl_.reset();
    if (world_.is_root()) notify_(fmt::format("warning: merging through MPI instead: {}", error.what()));
  }
  // Ranks meet through MPI first: there they wait asleep and without a deadline, and NCCL's kernels spin.
  if (nccl_) together(world_, [] {});
  const auto sum = [&](std::span<std::uint32_t> values) {
    bytes_summed_ += values.size_bytes();
    nccl_ ? nccl_->sum(values) : world_.sum(values);
  };
  const auto max = [&](std::span<std::uint64_t> values) {
    bytes_summed_ += values.size_bytes();
    nccl_ ? nccl_->max(values) : world_.max(values);
  };
  return count_among_best(keys, k, {sum, max});
}

std::string_view Merger::transport() const {
  if (world_.size() == 1) return "none";
  return nccl_ ? "nccl" : "mpi";
}

}  // namespace shardblast
