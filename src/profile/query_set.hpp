// The queries that go through the rounds together, on rank 0.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "profile/method.hpp"
#include "profile/saved_pssms.hpp"
#include "profile/spool.hpp"
#include "shard/memory_plan.hpp"

namespace shardblast {

/// As a source, it gives the queries of the present round.
class QuerySet final : public QuerySource {
 public:
  /// `reported` has the user's -max_target_seqs. The references must outlive the set.
  QuerySet(QueryBatch queries, const Settings& reported, const RoundsMethod& method, SavedPssms& saved,
           const MemoryPlan& memory);

  /// False if no query goes on.
  bool start_round();
  /// The round's next results.
  void take(std::span<const QueryHits> results);
  /// After the last round: the results of a few whole queries at a time, in order.
  void report(const std::function<void(std::span<const QueryHits>)>& write);

  QueryBatch next(std::uint64_t most_letters, std::uint64_t most_queries) override;
  std::vector<std::string> take_warnings() override { return {}; }
  [[nodiscard]] std::uint64_t queries_read() const override { return given_; }
  [[nodiscard]] std::optional<double> share_read() const override;
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const override { return letters_left_; }

 private:
  struct Chain {
    std::optional<Query> next;  ///< until its round takes it
    std::vector<Spool::Ticket> rounds;
  };
  struct Member {
    Query query;
    std::vector<Chain> chains;
  };

  void advance(Chain& chain, const QueryHits& result);
  std::vector<QueryHits> close(Member& member) const;

  const Settings& reported_;
  const RoundsMethod& method_;
  SavedPssms& saved_;
  std::uint64_t room_for_report_;
  Spool spool_;
  std::vector<Member> members_;
  std::vector<Chain*> in_round_;
  std::size_t given_ = 0;
  std::size_t taken_ = 0;
  std::uint64_t letters_left_ = 0;
};

}  // namespace shardblast
