// Sum statistics, and the chains that they are taken over.
#include "translated/linking.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "query/masks.hpp"
#include "scoring/sum_statistics.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"
#include "translated/best_chains.hpp"
#include "translated/setup.hpp"

namespace shardblast::testing {
namespace {

/// The best normalized scores are the negated logarithms of a Poisson process's first arrivals.
TEST(SumProbability, IsWhatASimulationGives) {
  constexpr int kTrials = 40'000;
  RandomSequences random(1);
  for (const auto& [count, sum] : std::vector<std::pair<std::uint32_t, double>>{
           {2, 0}, {2, 2.25}, {3, -1}, {4, 1}, {7, -5}, {30, -70}}) {
    int reached = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      double arrival = 0;
      double total = 0;
      for (std::uint32_t hsp = 0; hsp < count; ++hsp) {
        arrival -= std::log(static_cast<double>(random.between(1, 1 << 30)) / (1 << 30));
        total -= std::log(arrival);
      }
      reached += static_cast<int>(total >= sum);
    }
    EXPECT_NEAR(sum_probability(count, sum), 1.0 * reached / kTrials, 0.01) << count << ' ' << sum;
  }
}

TEST(SumProbability, FallsWithTheSumInChainsOfAnyLength) {
  for (const std::uint32_t count : {5, 171, 300, 5000}) {
    const double usual = -std::lgamma(count + 1.0);
    double before = 1;
    for (const double above : {-3.0, 0.0, 3.0, 30.0}) {
      const double chance = sum_probability(count, usual + above * std::sqrt(count));
      EXPECT_LT(chance, before) << count << ' ' << above;
      before = chance;
    }
    EXPECT_EQ(sum_probability(count, 1e7), 0);
  }
}

TEST(ChainSpace, KeepsAVeryLongChainOfCloseHsps) {
  const ChainSpace space{.pair_cells = 1e12, .search_cells = 1e12, .decay = 0.5};
  EXPECT_EQ(space.close_evalue({.count = 3000, .nats = 3e5}, 2500), 0);
}

/// The HSPs that BLAST+ gave for a strand of a query and a subject.
struct StoredPair {
  std::uint32_t intron = 0;
  std::uint64_t bases = 0;
  std::uint64_t subject = 0;
  std::uint64_t residues = 0;
  int strand = 0;
  auto operator<=>(const StoredPair&) const = default;
};
struct StoredHsp {
  int frame = 0;
  Alignment alignment;
  double evalue = 0;
};

std::map<StoredPair, std::vector<StoredHsp>> stored_chains() {
  std::map<StoredPair, std::vector<StoredHsp>> pairs;
  for (const std::string& line : lines_of(read_file(data_file("chains.txt")))) {
    StoredPair pair;
    StoredHsp hsp;
    Interval bases{};
    Alignment& a = hsp.alignment;
    std::istringstream(line) >> pair.intron >> pair.bases >> pair.subject >> pair.residues >> hsp.frame >>
        bases.begin >> bases.end >> a.begin.subject >> a.end.subject >> a.score >> hsp.evalue;
    pair.strand = strand_of(hsp.frame);
    --a.begin.subject;
    a.begin.query = (pair.strand > 0 ? bases.begin - 1 : pair.bases - bases.end) / 3;
    a.end.query = a.begin.query + (bases.end + 1 - bases.begin) / 3;
    pairs[pair].push_back(hsp);
  }
  return pairs;
}

TEST(Linking, GivesBlastsChainsAndEvalues) {
  const std::vector<Record> proteins = read_fasta(data_file("gene_products.fa"));
  std::uint64_t letters = 0;
  for (const Record& protein : proteins) letters += protein.letters.size();
  std::map<std::uint32_t, int> chain_lengths;
  for (const auto& [pair, hsps] : stored_chains()) {
    const SearchOptions options{.program = Program::kBlastx,
                                .comp_based_stats = CompositionMode::kOff,
                                .max_intron_length = pair.intron};
    const TranslatedScoring scoring =
        make_translated_scoring(resolve(options), Selection(proteins.size(), letters));
    // With gaps only the frames' lengths matter.
    const std::vector<QueryFrame> frames = prepare_frames({.letters = RandomSequences(1, 4).make(pair.bases)},
                                                          resolve(options), scoring.query_code);
    std::map<int, MeasuredFrame> measured;
    for (const QueryFrame& frame : frames) measured[frame.frame] = scoring.measure(frame).value();
    std::vector<FramedAlignment> alignments;
    for (const StoredHsp& hsp : hsps) alignments.push_back({hsp.alignment, &measured.at(hsp.frame)});

    link_alignments(alignments, scoring, {}, pair.residues);
    for (const StoredHsp& hsp : hsps) {
      const FramedAlignment& linked = *std::ranges::find(alignments, hsp.alignment.begin, &Alignment::begin);
      EXPECT_NEAR(linked.evalue / hsp.evalue, 1, 1e-4) << pair.intron << ' ' << pair.bases;
      EXPECT_EQ(linked.linked, std::ranges::count(hsps, hsp.evalue, &StoredHsp::evalue));
      ++chain_lengths[linked.linked];
    }
  }
  for (const std::uint32_t length : {1, 2, 3}) EXPECT_GT(chain_lengths[length], 0) << length;
}

bool may_follow(const ChainLink& left, const ChainLink& right, std::optional<std::uint64_t> reach) {
  const auto fits = [&](std::uint64_t end, std::uint64_t begin) {
    return begin > end && (!reach || begin <= end + *reach);
  };
  return fits(left.end.query, right.begin.query) && fits(left.end.subject, right.begin.subject);
}

/// Tries every pair of neighbours. `links` are in the query's order.
std::int64_t best_worth(std::span<const ChainLink> links, std::int64_t toll,
                        std::optional<std::uint64_t> reach) {
  std::vector<std::int64_t> ending_at;
  for (const ChainLink& link : links) {
    std::int64_t before = 0;
    for (std::size_t at = 0; at < ending_at.size() && link.score > toll; ++at) {
      if (may_follow(links[at], link, reach)) before = std::max(before, ending_at[at]);
    }
    ending_at.push_back(before + link.score - toll);
  }
  return std::ranges::max(ending_at);
}

void expect_best_chains_until_none_is_left(std::span<const ChainLink> links,
                                           std::optional<std::uint64_t> reach) {
  constexpr std::int64_t kToll = 30;
  BestChains chains(links, kToll, reach);
  for (std::vector left(links.begin(), links.end()); !left.empty();) {
    const std::int64_t expected = best_worth(left, kToll, reach);
    std::int64_t worth = 0;
    const ChainLink* last = nullptr;
    for (const std::size_t at : chains.best()) {
      EXPECT_TRUE(last == nullptr || may_follow(*last, links[at], reach));
      last = &links[at];
      worth += last->score - kToll;
      chains.remove(at);
      ASSERT_EQ(std::erase_if(left, [&](const ChainLink& link) { return link.begin == last->begin; }), 1);
    }
    ASSERT_EQ(worth, expected);
  }
}

TEST(BestChains, AreThoseOfAPlainSearch) {
  RandomSequences random(2);
  for (int round = 0; round < 20; ++round) {
    std::vector<ChainLink> links;
    for (std::uint64_t query = 0; query < 300; query += random.between(1, 8)) {
      const Point begin{query, random.below(300)};
      const std::uint64_t length = random.between(1, 30);
      links.push_back({static_cast<std::int64_t>(random.between(20, 60)),
                       begin,
                       {begin.query + length, begin.subject + length}});
    }
    expect_best_chains_until_none_is_left(links, std::nullopt);
    expect_best_chains_until_none_is_left(links, 50);
  }
}

}  // namespace
}  // namespace shardblast::testing
