#pragma once

#include <cstdint>
#include <vector>

#include "cluster/world.hpp"
#include "query/reader.hpp"

namespace shardblast {

/// -query_groups: runs of neighbouring ranks that each hold the whole database, and share out the queries.
class QueryGroups {
 public:
  QueryGroups(World& world, std::uint32_t count);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// This rank's group, and its place among them.
  World& group() { return group_; }
  [[nodiscard]] std::uint32_t number() const { return number_; }

  /// Cuts rank 0's queries into a run of about equal letters for each group, and returns this group's.
  QueryBatch share_out(QueryBatch queries);

 private:
  std::uint32_t count_;
  std::uint32_t number_;
  World group_;
  World leaders_;  ///< of use only on each group's first rank
};

}  // namespace shardblast
