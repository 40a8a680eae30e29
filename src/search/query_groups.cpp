#include "search/query_groups.hpp"

#include <algorithm>

#include "cluster/message.hpp"

namespace shardblast {

QueryGroups::QueryGroups(World& world, std::uint32_t count)
    : count_(count),
      number_(static_cast<std::uint32_t>(std::int64_t{world.rank()} * count / world.size())),
      group_(world.split(static_cast<int>(number_))),
      leaders_(world.split(group_.is_root() ? 0 : 1)) {}

QueryBatch QueryGroups::share_out(QueryBatch queries) {
  if (count_ == 1 && group_.size() == 1) return queries;
  std::string own;
  if (group_.is_root()) {
    std::uint64_t total = 1;
    for (const Query& query : queries) total += query.letters.size();
    std::vector<QueryBatch> shares(count_);
    std::uint64_t before = 0;
    for (Query& query : queries) {
      const std::uint64_t length = query.letters.size();
      shares[(before + length / 2) * count_ / total].push_back(std::move(query));
      before += length;
    }
    std::vector<Parcel> parcels;
    for (std::size_t at = 0; at < count_ && leaders_.is_root(); ++at)
      parcels.push_back({.to = static_cast<int>(at), .bytes = pack(shares[at])});
    own = std::move(leaders_.route(std::move(parcels)).at(0).bytes);
  }
  return unpack<QueryBatch>(group_.broadcast(std::move(own)));
}

}  // namespace shardblast
