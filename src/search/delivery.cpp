#include "search/delivery.hpp"

#include <algorithm>
#include <numeric>

#include "query/masks.hpp"
#include "support/pipeline.hpp"

namespace shardblast {
namespace {

/// As text_bytes() counts: enough to hide a run's overhead.
constexpr std::uint64_t kUsualRun = 2 << 20;

/// The hit unpacked, and its text in the longest format. Rows grow less than the other fields of an HSP.
std::uint64_t text_bytes(const Candidate& hit) { return 512 + 16 * hit.payload.size(); }

std::uint64_t text_bytes(const QueryHits& result) {
  std::uint64_t bytes = 1024 + 2 * result.query.title.size();
  for (const Candidate& hit : result.hits) bytes += text_bytes(hit);
  return bytes;
}

/// Frames have counted from the ends of the searched part so far; reports count them from the sequence's own.
int frame_in_whole(int frame, std::uint64_t codon_start, std::uint64_t length) {
  return frame > 0 ? 1 + static_cast<int>((codon_start - 1) % 3)
                   : -1 - static_cast<int>((length - codon_start) % 3);
}

void place_subject(Hit& hit, std::uint64_t skipped, std::uint64_t length, bool is_translated) {
  hit.length = length;
  for (Hsp& hsp : hit.hsps) {
    hsp.subject_start += skipped;
    hsp.subject_end += skipped;
    if (is_translated) hsp.subject_frame = frame_in_whole(hsp.subject_frame, hsp.subject_start, length);
  }
}

QueryReport report_for(const Format& format, std::uint64_t first_ordinal, const Query& query,
                       QueryResult result, HitList hits) {
  if (!format.shows_masks()) result.masks.clear();  // another format of the same scan may
  return {result.ordinal - first_ordinal, result.length, std::move(result.title), std::move(hits),
          std::move(result.masks),        query.letters, query.skipped,           std::nullopt,
          std::move(result.round)};
}

}  // namespace

Delivery::Delivery(const Settings& settings, const Database& database, std::uint64_t room,
                   std::uint32_t threads)
    : settings_(settings),
      titles_(database, room / 2),
      code_(settings.traits().translates_queries() ? settings.query_gencode : 1),
      runs_at_once_(std::size_t{2} * threads),
      room_for_run_(room / 2 / runs_at_once_) {}

Delivery::Run Delivery::take_run(std::span<const QueryHits>& queries) const {
  const std::uint64_t first = text_bytes(queries.front());
  std::size_t count = 1;
  for (std::uint64_t bytes = first; count < queries.size(); ++count) {
    bytes += text_bytes(queries[count]);
    if (bytes > std::min(kUsualRun, room_for_run_)) break;
  }
  const Run run{queries.first(count), first > room_for_run_};
  queries = queries.subspan(count);
  return run;
}

/// Masks are found again, so that only the queries with hits pay for them, and no scan has to keep them.
QueryResult Delivery::without_hits(const QueryHits& query) const {
  QueryResult result{query.query.ordinal, query.query.length, query.query.title};
  result.round = query.query.round;
  if (settings_.query_masks && !query.hits.empty()) result.masks = list_masks(query.query, settings_, code_);
  for (auto& [frame, ranges] : result.masks) {
    if (frame != 0)
      frame =
          frame_in_whole(frame, frame > 0 ? ranges.front().first : ranges.front().last, query.query.length);
  }
  return result;
}

std::vector<Hit> Delivery::unpack_hits(std::span<const Candidate> packed, const Query& query) const {
  std::vector<Hit> hits;
  hits.reserve(packed.size());
  for (const Candidate& hit : packed) {
    for (Hsp& hsp : hits.emplace_back(to_hit(hit)).hsps) {
      hsp.query_start += query.skipped;
      hsp.query_end += query.skipped;
      if (settings_.traits().translates_queries())
        hsp.query_frame = frame_in_whole(hsp.query_frame, hsp.query_start, query.length);
    }
    if (whole_subjects_ == nullptr) continue;
    place_subject(hits.back(), subject_skipped_, whole_subjects_->span_of(hit.ordinal()).length,
                  settings_.traits().translates_subjects());
  }
  return hits;
}

void Delivery::expect_titles(std::span<const QueryHits> queries) {
  std::vector<std::uint64_t> ordinals;
  for (const QueryHits& query : queries) {
    for (const Candidate& hit : query.hits) ordinals.push_back(hit.ordinal());
  }
  titles_.expect(std::move(ordinals));
}

std::vector<QueryResult> Delivery::unpack(std::span<const QueryHits> queries) const {
  std::vector<QueryResult> results;
  results.reserve(queries.size());
  std::vector<Hit*> hits;
  for (const QueryHits& query : queries) {
    QueryResult& result = results.emplace_back(without_hits(query));
    result.hits = unpack_hits(query.hits, query.query);
    for (Hit& hit : result.hits) hits.push_back(&hit);
  }
  titles_.fill(hits);
  return results;
}

void Delivery::hand_over(std::span<const QueryHits> queries,
                         const std::function<void(const QueryResult&)>& take) {
  expect_titles(queries);
  while (!queries.empty()) {
    for (const QueryResult& result : unpack(take_run(queries).queries)) take(result);
  }
}

void Delivery::stream(const QueryHits& query, const Format& format, std::uint64_t first_ordinal,
                      const std::function<void(std::string_view)>& write) const {
  std::string text;
  const auto read = [&](std::size_t first) {
    write(text);
    text.clear();
    std::size_t end = first;
    for (std::uint64_t bytes = 0; end < query.hits.size() && bytes <= std::min(kUsualRun, room_for_run_);
         ++end)
      bytes += text_bytes(query.hits[end]);
    std::vector<Hit> hits = unpack_hits(std::span(query.hits).subspan(first, end - first), query.query);
    std::vector<Hit*> pointers(hits.size());
    std::iota(pointers.begin(), pointers.end(), hits.data());
    titles_.fill(pointers);
    return hits;
  };
  format.format(
      report_for(format, first_ordinal, query.query, without_hits(query), HitList(query.hits.size(), read)),
      text);
  write(text);
}

void Delivery::write(std::span<const QueryHits> queries, const Format& format,
                     const std::function<void(std::string_view)>& write, std::uint64_t first_ordinal) {
  expect_titles(queries);
  const auto take = [&] { return queries.empty() ? std::nullopt : std::optional(take_run(queries)); };
  const auto format_run = [&](Run& run) {
    if (run.is_streamed) return;
    for (auto query = run.queries.begin(); QueryResult& result : unpack(run.queries)) {
      HitList hits(std::move(result.hits));
      format.format(report_for(format, first_ordinal, query++->query, std::move(result), std::move(hits)),
                    run.text);
    }
  };
  const auto write_run = [&](const Run& run) {
    if (run.is_streamed) return stream(run.queries.front(), format, first_ordinal, write);
    write(run.text);
  };
  run_pipeline(runs_at_once_, take, format_run, write_run);
}

}  // namespace shardblast
