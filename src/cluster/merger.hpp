#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/nccl.hpp"
#include "cluster/placement.hpp"
#include "cluster/top_k.hpp"
#include "cluster/world.hpp"
#include "kernels/common/stopwatch.hpp"
#include "support/scoped_variable.hpp"

namespace shardblast {

/// Cuts the ranks' lists to the best of the whole job, through NCCL or MPI. NCCL starts in the background,
/// and unless it was asked for, MPI serves until then.
class Merger {
 public:
  Merger(World& world, const Placement& placement, const RunOptions& options, bool announces);
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  ~Merger() { ending_.request_stop(); }

  /// Leaves in each list, sorted, this rank's share of the best `k`.
  template <class T, class KeyOf>
  void keep_best(std::vector<std::vector<T>>& lists, std::size_t k, const KeyOf& key_of) {
    std::vector<std::vector<HitOrder>> keys(lists.size());
    for (std::size_t list = 0; list < lists.size(); ++list) {
      std::ranges::sort(lists[list], {}, key_of);
      for (const T& item : lists[list]) keys[list].push_back(key_of(item));
    }
    const std::vector<std::size_t> kept = count_kept(keys, k);
    for (std::size_t list = 0; list < lists.size(); ++list) {
      lists[list].erase(lists[list].begin() + static_cast<std::ptrdiff_t>(kept[list]), lists[list].end());
    }
  }

  /// Of the last cut: "nccl", "mpi", or "none" for one rank.
  [[nodiscard]] std::string_view transport() const;
  /// What -merge auto chose, if it had to and `announces`.
  [[nodiscard]] const std::string& remark() const { return remark_; }
  [[nodiscard]] std::uint64_t bytes_summed() const { return bytes_summed_; }

 private:
  std::vector<std::size_t> count_kept(std::span<const std::vector<HitOrder>> keys, std::size_t k);
  void pretend_own_host();
  void load_nccl_beside();
  /// On all ranks together: takes the steps of NCCL's start that all are ready for.
  void advance_nccl();
  template <class T>
  bool is_ready_everywhere(const std::future<T>& step);

  World& world_;
  Merge wanted_;
  Notify notify_;
  std::string remark_;
  std::list<ScopedVariable> nccl_variables_;
  std::optional<int> gpu_;  ///< for as long as NCCL is in view
  Stopwatch age_;
  std::stop_source ending_;
  std::future<std::string> loading_;  ///< gives rank 0 the communicator's id
  std::future<std::unique_ptr<Nccl>> starting_;
  std::unique_ptr<Nccl> nccl_;
  std::uint64_t bytes_summed_ = 0;
};

}  // namespace shardblast
