#include "search/final_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>

#include "cluster/message.hpp"
#include "query/masks.hpp"
#include "search/hit_filters.hpp"

namespace shardblast {

namespace {

RankKey key_of(const Hit& hit) { return {hit.hsps.front().evalue, hit.hsps.front().score, hit.ordinal}; }

/// Frames have counted from the ends of -query_loc so far; reports count them from the query's own.
void number_frames(QueryResult& result) {
  const auto renumber = [&](int& frame, std::uint64_t codon_start) {
    frame = frame > 0 ? 1 + static_cast<int>((codon_start - 1) % 3)
                      : -1 - static_cast<int>((result.length - codon_start) % 3);
  };
  for (Hit& hit : result.hits) {
    for (Hsp& hsp : hit.hsps) renumber(hsp.query_frame, hsp.query_start);
  }
  for (auto& [frame, ranges] : result.masks)
    renumber(frame, frame > 0 ? ranges.front().first : ranges.front().last);
}

/// Found again, so that only the queries with hits pay for them, and no scan has to keep them.
void add_masks(std::vector<QueryResult>& results, const QueryBatch& batch, const Settings& settings) {
  const GeneticCode code(settings.traits().translates_queries() ? settings.query_gencode : 1);
  tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t number) {
    if (!results[number].hits.empty()) results[number].masks = list_masks(batch[number], settings, code);
  });
}

}  // namespace

std::size_t wide_cut(std::size_t k) { return std::max<std::size_t>(1050, 2 * k + 50); }

std::size_t hits_before_culling(const Settings& settings) {
  return settings.culling_limit == 0 ? settings.max_target_seqs : wide_cut(settings.max_target_seqs);
}

void keep_best_hits(std::vector<Hit>& hits, std::size_t k) {
  std::ranges::sort(hits, {}, key_of);
  if (hits.size() > k) hits.resize(k);
}

void finish_hits(BatchHits& hits, const QueryBatch& batch, const Settings& settings,
                 const Database& database) {
  tbb::parallel_for(std::size_t{0}, hits.size(), [&](std::size_t number) {
    const Query& query = batch[number];
    for (Hit& hit : hits[number]) {
      for (Hsp& hsp : hit.hsps) {
        hsp.query_start += query.skipped;
        hsp.query_end += query.skipped;
      }
    }
    std::erase_if(hits[number], [](const Hit& hit) { return hit.hsps.empty(); });
    keep_best_hits(hits[number], hits_before_culling(settings));
    for (Hit& hit : hits[number]) hit.title = database.title(hit.ordinal);
  });
}

std::vector<QueryResult> merge_results(BatchHits hits, const QueryBatch& batch, const Settings& settings,
                                       const Rank& rank) {
  for (const auto& list : hits) rank.record.survivors.align += list.size();
  rank.merger.keep_best(hits, hits_before_culling(settings), key_of);
  for (const auto& list : hits) rank.record.survivors.second_merge += list.size();
  if (!rank.world.is_root()) {
    rank.world.gather(pack(std::move(hits)));
    return {};
  }

  const std::vector<std::string> messages = rank.world.gather({});
  for (const std::string& message : std::span(messages).subspan(1)) {
    auto theirs = unpack<BatchHits>(message);
    for (std::size_t number = 0; number < hits.size(); ++number) {
      std::ranges::move(theirs.at(number), std::back_inserter(hits[number]));
    }
  }
  std::vector<QueryResult> results;
  for (std::size_t number = 0; number < hits.size(); ++number) {
    if (settings.culling_limit > 0) cull(hits[number], settings.culling_limit);
    keep_best_hits(hits[number], settings.max_target_seqs);
    filter_by_cover(hits[number], batch[number].letters.size(), settings.qcov_hsp_perc,
                    settings.traits().translates_queries());
    results.push_back(
        {batch[number].ordinal, batch[number].length, batch[number].title, std::move(hits[number])});
  }
  if (settings.query_masks) add_masks(results, batch, settings);
  if (settings.traits().translates_queries()) std::ranges::for_each(results, number_frames);
  return results;
}

}  // namespace shardblast
