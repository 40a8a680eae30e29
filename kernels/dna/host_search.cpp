#include "kernels/dna/host_search.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>

#include "kernels/common/host_slab.hpp"
#include "kernels/common/stopwatch.hpp"
#include "kernels/dna/word_bound.hpp"
#include "kernels/dna_words/contract.hpp"

namespace shardblast::kernels {
namespace {

CodeRuns view_of(const std::vector<CodeRun>& runs) {
  return {runs.data(), static_cast<std::uint32_t>(runs.size())};
}

template <class Job>
auto map_in_parallel(std::span<const Segment> segments, const Job& job) {
  std::vector<decltype(job(segments[0]))> results(segments.size());
  tbb::parallel_for(std::size_t{0}, segments.size(),
                    [&](std::size_t at) { results[at] = job(segments[at]); });
  return results;
}

class HostSearch final : public DnaSearch {
 public:
  explicit HostSearch(HostForm form) : form_(form) {}

  void set_queries(const DnaRules& rules, const PackedQueries& queries,
                   std::uint64_t subject_bases) override {
    rules_ = rules;
    sequences_.queries = queries.view();
    sequences_.strands = queries.strands.data();
    extender_ = HostExtender(form_, rules_);
    finder_.reset();
    finder_ = form_ == HostForm::kCpu ? cpu::make_seed_finder(rules_, queries, subject_bases)
                                      : reference::make_seed_finder(rules_, queries);
  }

  void set_subjects(const Slab& slab, const SubjectNotes& notes) override {
    const auto& held = dynamic_cast<const HostSlab&>(slab);
    sequences_.subjects = {{held.words()}, view_of(notes.codes)};
    sequences_.subject_masks = view_of(notes.masks);
    sequences_.bounds = held.bounds().data();
    sequences_.is_searched = notes.is_searched.data();
    sequences_.records = held.size();
  }

  std::optional<Survey> survey(const Region& region, std::uint64_t most_words,
                               std::span<const std::uint32_t> room,
                               std::span<const std::int32_t> least_bound) override {
    found_ = {};
    std::optional<FoundSeeds> found = finder_->find(sequences_, region, most_words);
    if (!found) return std::nullopt;
    const Stopwatch watch;
    found_.seeds = std::move(found->seeds);
    list_pairs();
    for_each_query([&](std::span<SeededPair> pairs) {
      const std::uint32_t query = pairs.front().query;
      if (pairs.size() > room[query]) bound(pairs, room[query], least_bound[query]);
    });
    found->counts.score_seconds += watch.seconds();
    return Survey{found->counts, found_.seeds.size(), found_.pairs.size()};
  }

  SeededPairs take(std::uint32_t begin, std::uint32_t end,
                   std::span<const std::int32_t> least_bound) override {
    SeededPairs taken;
    for (std::size_t query = 0; query + 1 < query_firsts_.size(); ++query) {
      const std::size_t first = query_firsts_[query];
      for (std::size_t at = first + begin; at < std::min(first + end, query_firsts_[query + 1]); ++at) {
        const SeededPair& pair = found_.pairs[at];
        if (pair.bound < least_bound[pair.query]) break;
        taken.pairs.emplace_back(pair).first_seed = static_cast<std::uint32_t>(taken.seeds.size());
        const auto seeds = std::span(found_.seeds).subspan(pair.first_seed, pair.seeds);
        taken.seeds.insert(taken.seeds.end(), seeds.begin(), seeds.end());
      }
    }
    if (taken.pairs.size() == found_.pairs.size()) {
      found_ = {};
      query_firsts_.clear();
    }
    return taken;
  }

  std::vector<Segment> extend_first(std::span<const Segment> seeds) override {
    return map_in_parallel(seeds,
                           [&](const Segment& seed) { return extender_.extend_first(sequences_, seed); });
  }

  std::vector<Traced> extend_final(std::span<const Segment> firsts) override {
    return map_in_parallel(firsts,
                           [&](const Segment& first) { return extender_.extend_final(sequences_, first); });
  }

  SubjectBases subject_bases(std::span<const Segment> segments) override {
    return [this, segments](std::size_t at) {
      const Segment& segment = segments[at];
      return BaseRay{sequences_.subjects,
                     static_cast<std::uint32_t>(sequences_.bounds[segment.record] + segment.subject),
                     segment.subject_length};
    };
  }

 private:
  void list_pairs() {
    std::vector<Segment>& seeds = found_.seeds;
    tbb::parallel_sort(seeds, [](const Segment& a, const Segment& b) { return pair_key(a) < pair_key(b); });
    query_firsts_.clear();
    for (std::uint32_t at = 0; at < seeds.size(); ++at) {
      const bool is_new_query = at == 0 || seeds[at].strand / 2 != seeds[at - 1].strand / 2;
      if (is_new_query) query_firsts_.push_back(found_.pairs.size());
      if (is_new_query || seeds[at].record != seeds[at - 1].record)
        found_.pairs.push_back({.query = seeds[at].strand / 2, .record = seeds[at].record, .first_seed = at});
      ++found_.pairs.back().seeds;
    }
    query_firsts_.push_back(found_.pairs.size());
  }

  /// The pairs with the best seeds go first. If the query has room for some, the scores met so far tell what
  /// the others will have to beat.
  void bound(std::span<SeededPair> pairs, std::size_t room, std::int32_t target) const {
    const auto sort_by_bound = [&] {
      std::ranges::sort(pairs, std::greater{},
                        [](const SeededPair& pair) { return std::pair(pair.bound, pair.record); });
    };
    for (SeededPair& pair : pairs) {
      std::int64_t promise = 0;
      for (const Segment& seed : std::span(found_.seeds).subspan(pair.first_seed, pair.seeds))
        promise += seed.score;
      pair.bound = static_cast<std::int32_t>(std::min<std::int64_t>(promise, kUnbounded));
    }
    sort_by_bound();
    std::vector<std::int32_t> scores;
    for (std::size_t begin = 0, end = room == 0 ? pairs.size() : room; begin < pairs.size();
         begin = end, end *= 2) {
      scores.resize(std::min(end, pairs.size()));
      tbb::parallel_for(begin, scores.size(), [&](std::size_t at) {
        if (falls_short(pairs[at], target)) return;
        pairs[at].bound = kUnbounded;
        scores[at] = extender_.bound(sequences_, found_.seeds.data(), target, pairs[at]);
      });
      if (room == 0) break;
      std::ranges::nth_element(scores, scores.begin() + static_cast<std::ptrdiff_t>(room - 1),
                               std::greater{});
      target = std::max(target, scores[room - 1]);
    }
    sort_by_bound();
  }

  /// Then it has its bound.
  bool falls_short(SeededPair& pair, std::int32_t target) const {
    const auto seeds = std::span(found_.seeds).subspan(pair.first_seed, pair.seeds);
    const QueryStrand& strand = sequences_.strands[seeds.front().strand];
    // Even unrelated sequences get about half of the highest score.
    if (form_ != HostForm::kCpu || rules_.gaps == Gaps::kNone ||
        target <= std::int64_t{rules_.reward} * (strand.end - strand.begin) / 2 ||
        std::ranges::count(seeds, seeds.front().strand, &Segment::strand) < std::ssize(seeds))
      return false;
    pair.bound = bound_by_words(rules_, sequences_, seeds.front());
    return pair.bound < target;
  }

  void for_each_query(const auto& visit) {
    tbb::parallel_for(std::size_t{1}, query_firsts_.size(), [&](std::size_t next) {
      visit(std::span(found_.pairs)
                .subspan(query_firsts_[next - 1], query_firsts_[next] - query_firsts_[next - 1]));
    });
  }

  HostForm form_;
  DnaRules rules_;
  DnaSequences sequences_;
  HostExtender extender_{form_, rules_};
  std::unique_ptr<SeedFinder> finder_;
  SeededPairs found_;
  std::vector<std::size_t> query_firsts_;  ///< among the pairs, for the queries that have any, and the end
};

}  // namespace

std::unique_ptr<DnaSearch> make_host_dna_search(HostForm form) { return std::make_unique<HostSearch>(form); }

}  // namespace shardblast::kernels
