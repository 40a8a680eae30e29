#include "profile/query_set.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "cluster/message.hpp"
#include "query/masks.hpp"

namespace shardblast {
namespace {

/// Of -num_iterations 0, as subjects can come and go for ever.
constexpr std::uint32_t kMostRounds = 100;

/// Takes the HSPs that go into the next profile.
void for_each_included(const QueryHits& result, double threshold, const auto& visit) {
  for (const Candidate& packed : result.hits) {
    Hit hit = to_hit(packed);
    std::erase_if(hit.hsps, [&](const Hsp& hsp) { return hsp.evalue >= threshold; });
    if (!hit.hsps.empty()) visit(hit);
  }
}

Query without_profile(const Query& query) {
  return {query.ordinal, query.length, query.skipped, query.title, query.letters, {}, query.round};
}

}  // namespace

QuerySet::QuerySet(QueryBatch queries, const Settings& reported, const RoundsMethod& method,
                   SavedPssms& saved, const MemoryPlan& memory)
    : reported_(reported),
      method_(method),
      saved_(saved),
      room_for_report_(std::min<std::uint64_t>(memory.hit_bytes / 4, 128 << 20)),
      spool_(memory.host_bytes / 16),
      members_(queries.size()) {
  tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t at) {
    members_[at].query = without_profile(queries[at]);
    for (Query& chain : method.open(std::move(queries[at]))) {
      chain.round = {.number = 1, .constants = chain.profile.constants};
      members_[at].chains.push_back({std::move(chain)});
    }
  });
}

bool QuerySet::start_round() {
  in_round_.clear();
  given_ = taken_ = 0;
  for (Member& member : members_) {
    for (Chain& chain : member.chains) {
      if (!chain.next) continue;
      in_round_.push_back(&chain);
      letters_left_ += chain.next->letters.size();
    }
  }
  return !in_round_.empty();
}

QueryBatch QuerySet::next(std::uint64_t most_letters, std::uint64_t most_queries) {
  QueryBatch batch;
  std::uint64_t letters = 0;
  while (given_ < in_round_.size() && letters < most_letters && batch.size() < most_queries) {
    batch.push_back(std::exchange(in_round_[given_++]->next, std::nullopt).value());
    letters += batch.back().letters.size();
  }
  letters_left_ -= letters;
  return batch;
}

std::optional<double> QuerySet::share_read() const {
  return static_cast<double>(given_) / static_cast<double>(in_round_.size());
}

void QuerySet::take(std::span<const QueryHits> results) {
  tbb::parallel_for(
      std::size_t{0}, results.size(), [&](std::size_t at) { advance(*in_round_[taken_ + at], results[at]); },
      tbb::simple_partitioner());
  taken_ += results.size();
}

void QuerySet::advance(Chain& chain, const QueryHits& result) {
  const ProfileOptions& options = reported_.profile.value();
  Query query = without_profile(result.query);
  ProfileRound& round = query.round;
  const bool may_go_on = round.number < (options.num_iterations == 0 ? kMostRounds : options.num_iterations);
  const bool saves_last = options.save_pssm_after_last_round && saved_.are_wanted();
  std::vector<std::uint64_t> included;
  Stack stack;
  if (reported_.program == Program::kBlastp) {
    for_each_included(result, options.inclusion_ethresh, [&](const Hit& hit) {
      included.push_back(hit.ordinal);
      if (may_go_on || saves_last) stack.push_back(stack_hsps(hit.hsps));
    });
  }
  std::ranges::sort(included);
  round.has_converged =
      round.number > 1 && !result.hits.empty() && std::ranges::includes(round.in_model, included);
  round.is_last = !may_go_on || round.has_converged || result.hits.empty();
  round.has_converged = round.has_converged && method_.reports_every_round();

  if (!round.is_last || (saves_last && !result.hits.empty())) {
    Pssm pssm = method_.make_profile(without_case(query), std::move(stack));
    pssm.title = query.title;
    saved_.offer(pssm, query.ordinal, round.number, round.constants);
    if (!round.is_last) {
      Query& next = chain.next.emplace(query);
      next.round = {
          .number = round.number + 1, .constants = pssm.profile.constants, .in_model = std::move(included)};
      next.profile = std::move(pssm.profile);
    }
  }
  if (!round.is_last && !method_.reports_every_round()) return;
  const auto shown =
      std::span(result.hits).first(std::min<std::size_t>(result.hits.size(), reported_.max_target_seqs));
  chain.rounds.push_back(spool_.put(pack(QueryHits{std::move(query), {shown.begin(), shown.end()}})));
}

std::vector<QueryHits> QuerySet::close(Member& member) const {
  std::vector<QueryHits> results;
  for (Chain& chain : member.chains) {
    for (Spool::Ticket& ticket : chain.rounds)
      results.push_back(unpack<QueryHits>(spool_.take(std::move(ticket))));
  }
  method_.close(member.query, results);
  return results;
}

void QuerySet::report(const std::function<void(std::span<const QueryHits>)>& write) {
  for (std::size_t first = 0, end = 0; first < members_.size(); first = end) {
    for (std::uint64_t bytes = 0; end < members_.size() && bytes < room_for_report_; ++end) {
      for (const Chain& chain : members_[end].chains) {
        for (const Spool::Ticket& ticket : chain.rounds) bytes += ticket.size;
      }
    }
    std::vector<std::vector<QueryHits>> closed(end - first);
    tbb::parallel_for(
        first, end, [&](std::size_t at) { closed[at - first] = close(members_[at]); },
        tbb::simple_partitioner());
    std::vector<QueryHits> results;
    for (std::vector<QueryHits>& own : closed) std::ranges::move(own, std::back_inserter(results));
    write(results);
  }
}

}  // namespace shardblast
