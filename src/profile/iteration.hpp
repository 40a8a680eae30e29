// A search in rounds. Queries are taken a set at a time. Each round is an ordinary search with those of the
// set that go on, and rank 0 makes their next profiles from its hits.
#pragma once

#include "msa/rows.hpp"
#include "search/search.hpp"

namespace shardblast {

/// A profile is made of more hits than are reported, and needs their rows. Other searches stay as they are.
Settings settings_of_rounds(Settings reported);

struct RoundsInput {
  const Queries& queries;
  std::uint64_t first_query;
  const Settings& reported;
  const Database& database;
  const TakeMsa& take_msa;
};

/// As run_search(), for a job with settings_of_rounds() and a reader if reads_sequences(). Each call of its
/// `write` gets all the rounds of some queries.
RunRecord run_rounds(Equipment& equipment, const SearchJob& job, const RoundsInput& input,
                     RankRecord& record);

}  // namespace shardblast
