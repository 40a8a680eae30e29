#include "search/query_groups.hpp"

#include <algorithm>
#include <iterator>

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
    std::vector<std::string> messages(count_);
    for (std::size_t at = 0; at < count_ && leaders_.is_root(); ++at) messages[at] = pack(shares[at]);
    own = std::move(leaders_.exchange(std::move(messages)).front());
  }
  return unpack<QueryBatch>(group_.broadcast(std::move(own)));
}

std::vector<QueryHits> QueryGroups::collect(std::vector<QueryHits> results) {
  if (!group_.is_root()) return {};
  if (!leaders_.is_root()) {
    leaders_.gather(pack(results));
    return {};
  }
  const std::vector<std::string> messages = leaders_.gather({});
  for (const std::string& message : std::span(messages).subspan(1)) {
    std::ranges::move(unpack<std::vector<QueryHits>>(message), std::back_inserter(results));
  }
  return results;
}

}  // namespace shardblast
