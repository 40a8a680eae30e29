// Flags that make BLAST+ find more, or less, do so in each protein search.
#include <algorithm>
#include <cctype>
#include <string>

#include "tests/end_to_end/program.hpp"
#include "tests/support/coding_dna.hpp"

namespace shardblast::testing {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance)
class ProteinSeeds : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  /// Each side is a protein, or its gene; case is kept.
  void write_pair(const std::string& query, const std::string& subject) {
    folder.write("q.fa", to_fasta({{"q", as_searched(query, GetParam().ends_with('x'))}}));
    folder.write("s.fa", to_fasta({{"s", as_searched(subject, GetParam().starts_with('t'))}}));
  }

  /// Of the best HSP; 0 if there is none.
  [[nodiscard]] int identities(const std::string& flags) const {
    const std::string only_its_frame = GetParam() == "tblastx" ? " -strand plus" : "";
    const std::string table = output_of(GetParam() + " -query q.fa -subject s.fa -seg no -max_hsps 1 " +
                                        "-outfmt '6 nident' " + flags + only_its_frame);
    return table.empty() ? 0 : std::stoi(table);
  }

  RandomGenes random{5};

 private:
  std::string as_searched(const std::string& protein, bool is_translated) {
    if (!is_translated) return protein;
    std::string bases;
    for (const char residue : protein) {
      for (const char base : random.gene({static_cast<char>(std::toupper(residue))}))
        bases += std::islower(residue) != 0 ? static_cast<char>(std::tolower(base)) : base;
    }
    return bases;
  }
};
INSTANTIATE_TEST_SUITE_P(All, ProteinSeeds, ::testing::Values("blastp", "blastx", "tblastn", "tblastx"),
                         [](const auto& each) { return each.param; });

std::string lower(std::string letters) {
  std::ranges::transform(letters, letters.begin(), [](unsigned char c) { return std::tolower(c); });
  return letters;
}

TEST_P(ProteinSeeds, ShorterWordsAndSingleHitsFindFiveResiduesInALongQuery) {
  write_pair(std::string(40, 'K') + "WCHYW" + std::string(40, 'K'),
             std::string(43, 'I') + "WCHYW" + std::string(40, 'I'));
  const std::string plain = GetParam() == "tblastx" ? "" : " -comp_based_stats 0";
  EXPECT_EQ(identities("-matrix PAM30 -word_size 2" + plain), 5);
  EXPECT_EQ(identities("-window_size 0" + plain), 5);
}

TEST_P(ProteinSeeds, ASubjectsLowerCaseStartsNoHitButIsAligned) {
  const std::string protein = random.protein(120);
  write_pair(protein, random.protein(30) + lower(protein) + random.protein(30));
  EXPECT_GE(identities("-evalue 1e-20"), 120);
  EXPECT_EQ(identities("-evalue 1e-20 -lcase_masking"), 0);
  write_pair(protein, protein.substr(0, 30) + lower(protein.substr(30)));
  EXPECT_EQ(identities("-evalue 1e-20 -lcase_masking"), 120);
}

class GappedSeeds : public ProteinSeeds {};
INSTANTIATE_TEST_SUITE_P(All, GappedSeeds, ::testing::Values("blastp", "blastx", "tblastn"),
                         [](const auto& each) { return each.param; });

TEST_P(GappedSeeds, WiderDropsAndSmithWatermanCrossALongGap) {
  const std::string head = random.protein(250);
  const std::string tail = random.protein(40);
  write_pair(head + tail, head + random.protein(90) + tail);
  EXPECT_LT(identities(""), 270);
  for (const char* flags : {"-xdrop_gap_final 80", "-xdrop_gap 80 -comp_based_stats 0", "-use_sw_tback",
                            "-use_sw_tback -comp_based_stats 0"})
    EXPECT_EQ(identities(flags), 290) << flags;
}

TEST_P(GappedSeeds, TheFastTaskFindsMoreWhenAskedTo) {
  // Every third residue differs in class, so no spaced seed fits.
  std::string query;
  std::string subject;
  for (int triple = 0; triple < 30; ++triple) {
    const std::string pair = random.protein(2);
    query += pair + 'A';
    subject += pair + 'S';
  }
  write_pair(query, subject);
  const std::string fast = "-evalue 1e-10 -task " + GetParam() + "-fast";
  EXPECT_EQ(identities(fast), 0);
  for (const char* flags : {" -threshold 11", " -window_size 0", " -word_size 2"})
    EXPECT_EQ(identities(fast + flags), 60) << flags;
}

using ShortTask = ProgramTest;

TEST_F(ShortTask, FindsSevenResiduesAtEveryPlaceOfALongerQuery) {
  RandomGenes random(2);
  const std::string query = random.protein(48);
  std::vector<Record> subjects;
  for (std::size_t at = 0; at + 7 <= query.size(); ++at)
    subjects.push_back(
        {"s", random.protein(random.between(30, 90)) + query.substr(at, 7) + random.protein(40)});
  folder.write("q.fa", to_fasta({{"q", query}}));
  folder.write("s.fa", to_fasta(subjects));
  for (const std::string flags : {"-task blastp-short", "-matrix PAM30"}) {
    const std::string table =
        output_of("blastp " + flags + " -query q.fa -subject s.fa -evalue 5 -max_hsps 1 -outfmt '6 sseqid'");
    EXPECT_EQ(std::ranges::count(table, '\n'), subjects.size()) << flags;
  }
}

}  // namespace
}  // namespace shardblast::testing
