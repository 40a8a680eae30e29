#pragma once

#include <cstdint>
#include <vector>

#include "cluster/world.hpp"
#include "query/reader.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// -query_groups: runs of neighbouring ranks that each hold the whole database, and share out the queries.
class QueryGroups {
 public:
  QueryGroups(World& world, std::uint32_t count);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// This rank's group.
  World& group() { return group_; }

  /// Cuts rank 0's queries into a run of about equal letters for each group, and returns this group's.
  QueryBatch share_out(QueryBatch queries);
  /// From the first rank of each group to rank 0, in the order of the queries.
  std::vector<QueryResult> collect(std::vector<QueryResult> results);

 private:
  std::uint32_t count_;
  World group_;
  World leaders_;  ///< of use only on each group's first rank
};

}  // namespace shardblast
