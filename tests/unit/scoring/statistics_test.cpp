#include <cmath>

#include "output/numbers.hpp"
#include "scoring/composition.hpp"
#include "scoring/protein_statistics.hpp"
#include "sequence/alphabet.hpp"
#include "support/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

TEST(Statistics, MatchBlastForEveryMatrixAndGapCost) {
  const std::vector<std::string> lines = lines_of(read_file(data_file("statistics.txt")));
  ASSERT_EQ(lines.size(), 88);
  for (const std::string& line : lines) {
    std::string matrix;
    GapCosts gaps;
    double score = 0;
    std::uint64_t query_length = 0;
    std::uint64_t subject_length = 0;
    SearchSpace space;
    double evalue = 0;
    double bits = 0;
    std::istringstream(line) >> matrix >> gaps.open >> gaps.extend >> score >> query_length >>
        subject_length >> space.letters >> evalue >> bits;
    const ProteinStatistics statistics(matrix, gaps.open, gaps.extend, space);
    EXPECT_NEAR(statistics.evalue(score, query_length, subject_length) / evalue, 1, 1e-5) << line;
    EXPECT_NEAR(statistics.gapped().bits(score) / bits, 1, 1e-5) << line;
  }
}

TEST(Statistics, RefuseOtherGapCostsAndListThoseThatWork) {
  EXPECT_THAT([] { const ProteinStatistics statistics("PAM30", 11, 2, {}); },
              fails_with(Fault::kInput, "-gapopen 11 -gapextend 2", "PAM30", "9/1"));
}

TEST(Statistics, NoScoreBelowTheLowestReachesTheEvalue) {
  for (const char* matrix : {"BLOSUM45", "BLOSUM62", "PAM30", "PAM250"}) {
    const ProteinStatistics statistics(matrix, {}, {}, {.letters = 1e8});
    for (const auto& [evalue, query_length] :
         {std::pair{1e-50, 300}, {1e-3, 5000}, {10, 300}, {10, 12}, {1e4, 30}}) {
      const std::int32_t lowest = statistics.lowest_score(evalue, query_length);
      for (std::uint64_t length = 5; length < 1'000'000; length += 1 + length / 10)
        ASSERT_GT(statistics.evalue(lowest - 1, query_length, length), evalue)
            << matrix << ", " << query_length << " by " << length;
    }
  }
}

TEST(Composition, CountsUAsCAndIgnoresAmbiguousLetters) {
  const Composition composition(encode("ACUWXBZJO*"));
  EXPECT_EQ(composition.residues, 4);
  EXPECT_EQ(composition.frequencies[residue('C')], 0.5);
}

TEST(Composition, ARefittedMatrixHasTheWantedMarginsAndEntropy) {
  const Substitution matrix = load_substitution("BLOSUM62");
  const ResidueVector p = Composition(encode("ARNDCQEGHILKMFPSTWYVKKKKEEEQ")).frequencies;
  const ResidueVector q = Composition(encode("ARNDCQEGHILKMFPSTWYVLLLLIIFFAG")).frequencies;
  const RealMatrix log_odds = kernels::refit_log_odds(matrix.log_odds, p, q).value_or(RealMatrix{});
  double entropy = 0;
  for (int a = 0; a < kStandardResidues; ++a) {
    double row = 0;
    double column = 0;
    for (int b = 0; b < kStandardResidues; ++b) {
      row += p[a] * q[b] * std::exp(log_odds[a][b]);
      column += p[b] * q[a] * std::exp(log_odds[b][a]);
      entropy += p[a] * q[b] * std::exp(log_odds[a][b]) * log_odds[a][b];
    }
    EXPECT_NEAR(row, p[a], 1e-6);
    EXPECT_NEAR(column, q[a], 1e-6);
  }
  EXPECT_NEAR(entropy, 0.44, 1e-6);
}

TEST(Numbers, PrintAsBlastPrintsThem) {
  const std::vector<std::string> lines = lines_of(read_file(data_file("numbers.txt")));
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    const std::vector<std::string_view> cells = split(line, "\t");
    EXPECT_EQ(format_evalue(std::stod(std::string(cells.at(0)))), cells.at(2));
    EXPECT_EQ(format_bit_score(std::stod(std::string(cells.at(1)))), cells.at(3));
  }
}

TEST(Numbers, ChangeShapeAtBlastsLimits) {
  EXPECT_EQ(format_evalue(9.9e-181), "0.0");
  EXPECT_EQ(format_evalue(1e-180), "1.00e-180");
  EXPECT_EQ(format_evalue(0.000899), "8.99e-04");
  EXPECT_EQ(format_evalue(0.0009), "0.001");
  EXPECT_EQ(format_bit_score(8.44), " 8.4");
  EXPECT_EQ(format_bit_score(100.99), "100");
  EXPECT_EQ(format_bit_score(119397.6), "1.194e+05");
}

}  // namespace
}  // namespace shardblast::testing
