// Seeds, extensions and bounds of every form, against the reference.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "kernels/dna/host_sides.hpp"
#include "kernels/dna/word_bound.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "scoring/nucleotide_statistics.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::kernels {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): GoogleTest's name
void PrintTo(const Segment& s, std::ostream* out) {
  *out << "strand " << s.strand << " " << s.query << "+" << s.query_length << ", record " << s.record << " "
       << s.subject << "+" << s.subject_length << ", score " << s.score << ", anchor " << s.query_anchor
       << "/" << s.subject_anchor;
}

namespace {

using testing::other_strand;
using testing::RandomDna;
using testing::repeat;

DnaRules rules_of(WordRule word, int reward, int penalty, Gaps gaps, GapCosts costs, int first_drop,
                  int final_drop) {
  DnaRules rules{.word = word,
                 .reward = reward,
                 .penalty = penalty,
                 .gaps = gaps,
                 .gap_costs = costs,
                 .first_drop = first_drop,
                 .final_drop = final_drop,
                 .separation = 6};
  for (Letter a = 0; a <= kAnyBase; ++a) {
    for (Letter b = 0; b <= kAnyBase; ++b)
      rules.scores[a][b] = static_cast<std::int16_t>(base_score(a, b, reward, penalty));
  }
  return rules;
}

DnaRules greedy(std::uint32_t word = 16) { return rules_of({word}, 1, -2, Gaps::kGreedy, {}, 13, 54); }
DnaRules affine(WordRule word = {11}) { return rules_of(word, 2, -3, Gaps::kAffine, {5, 2}, 33, 110); }

std::uint64_t pattern_of(std::string_view text) {
  std::uint64_t pattern = 0;
  for (std::size_t at = 0; at < text.size(); ++at) pattern |= std::uint64_t{text[at] == '1'} << 2 * at;
  return pattern;
}

/// Lower case is masked, in queries and in records.
struct Sample {
  std::vector<std::string> queries;
  std::vector<std::string> records;
  Thresholds thresholds{20, 16, 24};
};

/// Relatives at several distances and on both strands, with codes, masks, repeats and records of one base.
Sample family(std::uint64_t seed) {
  RandomDna random(seed);
  const std::string gene = random.make(300);
  const std::string tandem = repeat(random.make(7), 12);
  Sample sample{{gene, random.blur(random.mutate(gene, 3, 2), 6), gene.substr(40, 33), "", "ACG",
                 random.make(30) + tandem + random.make(30)},
                {}};
  std::ranges::transform(sample.queries[1].substr(100, 40), &sample.queries[1][100],
                         [](char base) { return std::tolower(base); });
  std::string masked = random.mutate(gene, 2, 0);
  std::ranges::transform(masked.substr(50, 61), &masked[50], [](char base) { return std::tolower(base); });
  sample.records = {gene.substr(0, 150),
                    gene.substr(150),
                    "A",
                    masked,
                    random.make(20) + tandem + tandem.substr(0, 30),
                    gene.substr(0, 120) + std::string(9, 'N') + gene.substr(129, 60) + std::string(40, 'N') +
                        gene.substr(229),
                    gene.substr(0, 140) + random.make(17) + gene.substr(140),
                    gene.substr(0, 100) + gene.substr(119)};
  for (const std::size_t distance : {2, 6, 12, 18}) {
    sample.records.push_back(random.make(seed % 50) +
                             random.blur(random.mutate(gene, distance, distance / 2), 3) + random.make(70));
    sample.records.push_back(other_strand(random.mutate(gene, distance, distance)));
  }
  return sample;
}

/// A sample on one back end.
class Loaded {
 public:
  Loaded(Backend& backend, const DnaRules& rules, const Sample& sample, std::uint64_t subject_bases = 1 << 30)
      : queries_(pack(sample)), search_(backend.make_dna_search()) {
    std::vector<std::uint8_t> bytes(kHaloBases / 4);
    std::uint32_t position = kHaloBases;
    std::minstd_rand stand_ins(1);
    for (const std::string& record : sample.records) {
      bounds_.push_back(position);
      for (const char symbol : record) {
        const auto code =
            static_cast<std::uint32_t>(kBaseSymbols.find(static_cast<char>(std::toupper(symbol))));
        if (code >= kPlainBases) notes_.codes.push_back({position, position + 1, code});
        if (std::islower(symbol) != 0 && (notes_.masks.empty() || notes_.masks.back().end != position))
          notes_.masks.push_back({position, position, 0});
        if (std::islower(symbol) != 0) ++notes_.masks.back().end;
        bytes.resize(position / 4 + 1);
        bytes.back() |= (code < kPlainBases ? code : stand_ins() % 4) << 2 * (position % 4);
        ++position;
      }
    }
    bounds_.push_back(position);
    bytes.resize(round_up(position + kHaloBases, kWordBases) / 4);
    notes_.bounds = bounds_;
    notes_.is_searched.assign(sample.records.size(), 1);
    slab_ = testing::load_slab(backend, bytes, bounds_);
    search_->set_queries(rules, queries_, subject_bases);
    search_->set_subjects(*slab_, notes_);
  }

  [[nodiscard]] Region all() const { return {bounds_.front(), bounds_.back(), 0, queries_.size()}; }
  DnaSearch* operator->() { return search_.get(); }

  void skip(std::uint32_t record) {
    notes_.is_searched[record] = 0;
    search_->set_subjects(*slab_, notes_);
  }

  std::optional<SeededPairs> survey(const Region& region, std::uint32_t room, std::int32_t least_bound = 0,
                                    std::uint64_t most_words = 1 << 16) {
    if (!search_->survey(region, most_words, std::vector(queries_.size(), room),
                         std::vector(queries_.size(), least_bound)))
      return std::nullopt;
    return search_->take(0, UINT32_MAX, std::vector(queries_.size(), 0));
  }

  std::vector<Segment> seeds(const Region& region) {
    std::vector<Segment> found = survey(region, UINT32_MAX).value().seeds;
    std::ranges::sort(found, [](const Segment& a, const Segment& b) {
      return a.record != b.record ? a.record < b.record : a.precedes(b);
    });
    return found;
  }

  /// Those that lead on, which no form may leave out.
  std::vector<Segment> good_seeds(const Region& region, const DnaRules& rules, std::int32_t cutoff) {
    std::vector<Segment> found = seeds(region);
    if (rules.gaps != Gaps::kAffine) return found;
    const std::vector<Segment> firsts = search_->extend_first(found);
    std::vector<Segment> good;
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (firsts[at].score >= cutoff) good.push_back(found[at]);
    }
    return good;
  }

 private:
  static PackedQueries pack(const Sample& sample) {
    std::vector<std::vector<Letter>> letters;
    std::vector<DnaQuery> queries;
    for (const std::string& query : sample.queries) {
      std::vector<Letter>& own = letters.emplace_back();
      for (const char symbol : query)
        own.push_back(kBaseSymbols.find(static_cast<char>(std::toupper(symbol))) |
                      (std::islower(symbol) != 0 ? kSoftMasked : 0));
      queries.push_back({own, sample.thresholds});
    }
    return PackedQueries(queries);
  }

  PackedQueries queries_;
  std::vector<std::uint32_t> bounds_;
  SubjectNotes notes_;
  std::unique_ptr<Slab> slab_;
  std::unique_ptr<DnaSearch> search_;
};

class Dna : public testing::BackendTest {
 protected:
  void expect_seeds(const DnaRules& rules, const Sample& sample) {
    Loaded plain(reference(), rules, sample);
    const std::vector<Segment> wanted = plain.good_seeds(plain.all(), rules, sample.thresholds.cutoff);
    ASSERT_FALSE(wanted.empty());
    // The size of the subject decides which side is sampled.
    for (const std::uint64_t subject_bases : {0, 20'000, 1 << 30}) {
      Loaded tuned(backend(), rules, sample, subject_bases);
      EXPECT_EQ(tuned.good_seeds(tuned.all(), rules, sample.thresholds.cutoff), wanted) << subject_bases;
    }
  }

  /// Of up to `most` seeds. Returns the final extensions.
  std::vector<Traced> expect_extensions(const DnaRules& rules, const Sample& sample, std::size_t most = 60) {
    Loaded plain(reference(), rules, sample);
    Loaded tuned(backend(), rules, sample);
    const std::vector<Segment> all = tuned.seeds(tuned.all());
    std::vector<Segment> seeds;
    for (std::size_t at = 0; at < all.size(); at += divide_up(all.size(), most)) seeds.push_back(all[at]);
    EXPECT_FALSE(seeds.empty());
    const std::vector<Segment> firsts = plain->extend_first(seeds);
    EXPECT_EQ(tuned->extend_first(seeds), firsts);
    const std::vector<Traced> wanted = plain->extend_final(firsts);
    std::vector<Traced> found = tuned->extend_final(firsts);
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      EXPECT_EQ(found[at].segment, wanted[at].segment);
      EXPECT_TRUE(found[at] == wanted[at])
          << "the path or identities of " << ::testing::PrintToString(wanted[at].segment);
    }
    return found;
  }

  Backend& reference() { return *reference_; }

 private:
  std::unique_ptr<Backend> reference_ = make_reference_backend();
};

TEST_P(Dna, FindsTheSeedsOfContiguousWords) {
  for (const std::uint32_t word : {7, 16, 28, 45}) {
    SCOPED_TRACE(word);
    expect_seeds(greedy(word), family(word));
  }
}

TEST_P(Dna, FindsTheSeedsOfPatternsAndTwoHits) {
  const std::uint64_t coding = pattern_of("101101100101101101");
  const std::uint64_t optimal = pattern_of("111010010110010111");
  for (const WordRule word : {WordRule{18, {coding}, 40},
                              {18, {coding, optimal}, 40},
                              {18, {optimal}, 0},
                              {18, {coding}, 90},
                              {11, {}, 40}}) {
    SCOPED_TRACE(word.two_hit_window);
    expect_seeds(rules_of(word, 2, -3, Gaps::kNone, {}, 0, 0), family(word.two_hit_window));
  }
}

TEST_P(Dna, LeavesOutOnlySeedsThatLeadNowhere) {
  for (const std::int32_t cutoff : {24, 45, 200}) {
    Sample sample = family(cutoff);
    sample.thresholds.cutoff = cutoff;
    expect_seeds(affine({7}), sample);
  }
}

TEST_P(Dna, KeepsToItsRegionAndToSearchedRecords) {
  const Sample sample = family(1);
  Loaded plain(reference(), greedy(), sample);
  Loaded tuned(backend(), greedy(), sample);
  plain.skip(3);
  tuned.skip(3);
  Region region = tuned.all();
  region.query_begin = 1;
  region.query_end = 3;
  region.diagonal_begin = 300;
  region.diagonal_end = 2500;
  EXPECT_THAT(tuned.seeds(region),
              ::testing::AllOf(::testing::Eq(plain.seeds(region)), ::testing::SizeIs(::testing::Gt(5))));
}

TEST_P(Dna, GivesUpOnTooManyWords) {
  Loaded tuned(backend(), greedy(), {{std::string(200, 'A')}, {std::string(3000, 'A')}});
  EXPECT_FALSE(tuned.survey(tuned.all(), 0, 0, 1000));
  EXPECT_EQ(tuned.seeds(tuned.all()).size(), 3000 + 200 - 2 * 16 + 1);
}

TEST_P(Dna, ExtendsGreedily) {
  for (const DnaRules& rules : {greedy(), greedy(11), rules_of({16}, 2, -5, Gaps::kGreedy, {}, 30, 90),
                                rules_of({16}, 4, -10, Gaps::kGreedy, {}, 5, 12)})
    expect_extensions(rules, family(rules.final_drop + rules.word.length));
}

TEST_P(Dna, ExtendsWithAffineGaps) {
  for (const DnaRules& rules : {affine(), rules_of({11}, 1, -3, Gaps::kAffine, {5, 2}, 15, 50),
                                rules_of({11}, 2, -3, Gaps::kAffine, {0, 4}, 40, 170),
                                rules_of({16}, 1, -2, Gaps::kGreedyAffine, {2, 1}, 13, 54)})
    expect_extensions(rules, family(rules.final_drop), 30);
}

TEST_P(Dna, ExtendsBeyondWhatAWarpHolds) {
  RandomDna random(3);
  const std::string gene = random.make(20'000);
  const Sample long_pair{{gene}, {random.make(kLongRecord) + random.mutate(gene, 10, 2) + random.make(100)}};
  for (const DnaRules& rules : {rules_of({24}, 1, -2, Gaps::kGreedy, {}, 20, 30),
                                rules_of({24}, 2, -3, Gaps::kAffine, {5, 2}, 35, 50)})
    EXPECT_GT(expect_extensions(rules, long_pair, 1).at(0).segment.query_length, kStageRows);

  const Sample short_pair{{gene.substr(0, 500)},
                          {random.mutate(gene.substr(0, 250), 5, 2) + random.make(400)}};
  expect_extensions(rules_of({16}, 1, -2, Gaps::kGreedy, {}, 350, 500), short_pair, 1);
  expect_extensions(rules_of({16}, 2, -3, Gaps::kAffine, {5, 2}, 700, 900), short_pair, 1);
}

TEST_P(Dna, BoundsEachPairAsTheReferenceDoes) {
  for (const DnaRules& rules : {greedy(), affine(), rules_of({16}, 1, -2, Gaps::kNone, {}, 0, 0)}) {
    for (const std::int32_t least_bound : {0, 220}) {
      const auto bounds = [&](Backend& backend) {
        Loaded loaded(backend, rules, family(5));
        const SeededPairs found = loaded.survey(loaded.all(), 0, least_bound).value();
        std::vector<std::array<std::int64_t, 5>> list;
        for (const SeededPair& pair : found.pairs) {
          if (pair.bound >= std::max(least_bound, 1))
            list.push_back({pair.query, pair.bound, pair.record, pair.query_begin, pair.query_end});
        }
        return list;
      };
      EXPECT_THAT(bounds(backend()),
                  ::testing::AllOf(::testing::Eq(bounds(reference())),
                                   ::testing::SizeIs(::testing::Gt(least_bound == 0 ? 20 : 1))));
    }
  }
}

TEST(WordBound, HoldsForEveryAlignmentAndIsTightForCloseOnes) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    RandomDna random(seed);
    const std::string query = random.blur(random.make(20 + seed), seed % 3);
    const std::string record =
        random.make(seed % 40) + random.blur(random.mutate(query, seed % 23, seed % 5), seed % 4);
    std::vector<Letter> letters = encode(query, kBaseSymbols);
    const std::vector<Letter> subject = encode(record, kBaseSymbols);
    const PackedQueries packed(
        std::array{DnaQuery{letters, {}, {true, true}}, DnaQuery{subject, {}, {true, true}}});
    const std::array bounds{packed.strands[2].begin, packed.strands[2].end};
    const DnaSequences sequences{.queries = packed.view(),
                                 .strands = packed.strands.data(),
                                 .subjects = packed.view(),
                                 .bounds = bounds.data()};
    for (const DnaRules& rules : {greedy(), affine()}) {
      ScoreMatrix doubled{};
      for (int at = 0; at < 15 * 15; ++at)
        doubled[at / 15][at % 15] = static_cast<std::int16_t>(2 * rules.scores[at / 15][at % 15]);
      const GapCosts gaps = rules.gaps == Gaps::kGreedy ? GapCosts{0, 5} : GapCosts{10, 4};
      const std::int32_t best = reference::find_local_end({letters, &doubled}, subject, gaps).score / 2;
      const std::int32_t bound = bound_by_words(rules, sequences, {});
      EXPECT_GE(bound, best) << "seed " << seed;
      if (seed % 5 == 0 && seed % 23 < 4) {
        EXPECT_LE(bound, best + 15 * rules.reward) << "seed " << seed;
      }
    }
  }
}

TEST_P(Dna, TakesEachQuerysBestPairs) {
  const Sample sample = family(6);
  Loaded tuned(backend(), greedy(), sample);
  const SeededPairs all = tuned.survey(tuned.all(), 0).value();
  std::vector<std::pair<std::uint32_t, std::uint32_t>> wanted;
  std::map<std::uint32_t, int> places;
  for (const SeededPair& pair : all.pairs) {
    if (const int place = places[pair.query]++; place >= 2 && place < 9 && pair.bound >= 100)
      wanted.emplace_back(pair.query, pair.record);
  }
  ASSERT_GT(wanted.size(), 4);

  ASSERT_TRUE(tuned->survey(tuned.all(), 1 << 16, std::vector<std::uint32_t>(sample.queries.size()),
                            std::vector(sample.queries.size(), 0)));
  const SeededPairs some = tuned->take(2, 9, std::vector(sample.queries.size(), 100));
  std::vector<std::pair<std::uint32_t, std::uint32_t>> found;
  for (const SeededPair& pair : some.pairs) {
    found.emplace_back(pair.query, pair.record);
    for (const Segment& seed : std::span(some.seeds).subspan(pair.first_seed, pair.seeds))
      EXPECT_EQ(std::pair(seed.strand / 2, seed.record), found.back());
  }
  EXPECT_EQ(found, wanted);
}

TEST_P(Dna, GivesBackASubjectsLetters) {
  RandomDna random(7);
  const std::string record = random.blur(random.make(3000), 40);
  Loaded tuned(backend(), greedy(), {{"ACGT"}, {random.make(77), record}});
  const std::vector<Segment> parts{{.subject = 2900, .subject_length = 100, .record = 1},
                                   {.subject = 0, .subject_length = 1, .record = 1},
                                   {.subject = 1000, .subject_length = 500, .record = 1},
                                   {.subject = 1100, .subject_length = 33, .record = 1}};
  const SubjectBases bases = tuned->subject_bases(parts);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const BaseRay ray = bases(at);
    const auto before =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(parts[at].subject, kRescoringMargin));
    std::vector<Letter> letters(before + ray.length);
    ray.bases.unpack(ray.edge - before, ray.edge + ray.length, letters.data());
    EXPECT_EQ(decode(letters, kBaseSymbols), record.substr(parts[at].subject - before, letters.size()));
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Dna,
                         ::testing::ValuesIn(testing::with_gpu_cases(
                             {{.name = "Gpu", .gpu = GpuSettings{}},
                              {.name = "GpuInLittleMemory", .gpu = GpuSettings{.scratch_bytes = 1 << 16}}})),
                         testing::case_name);

/// By hand: one base is missing from a run of four.
TEST(ReferenceGreedy, ChargesAGapTwoAndAHalfAndPutsItFarFromTheLongestRun) {
  const std::string left = "GATCCGTAGCATGGCTAC";
  const std::string right = "CGGATGCATCGACTTG";
  const auto backend = make_reference_backend();
  Loaded plain(*backend, greedy(20), {{left + "TTTT" + right}, {left + "TTT" + right}});
  const std::vector<Segment> seeds = plain.seeds(plain.all());
  ASSERT_EQ(seeds.size(), 1);
  EXPECT_EQ(seeds[0].score, 21);
  const Traced found = plain->extend_final(plain->extend_first(seeds)).at(0);
  EXPECT_EQ(found.segment.score, 34);  // 37 matches, less 2.5
  EXPECT_EQ(found.path, (Path{{Step::kPair, 18}, {Step::kQueryOnly, 1}, {Step::kPair, 19}}));
}

}  // namespace
}  // namespace shardblast::kernels
