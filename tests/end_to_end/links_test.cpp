// The program under the names of BLAST+'s commands.
#include "settings/program.hpp"
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Links : public ProgramTest {
 protected:
  void SetUp() override {
    use_stored_proteins();
    folder.write("dna.fa", ">dna\nACGTTGCATGCAAGCT\n");
  }

  /// Through the link that the build made.
  Outcome run_link(std::string_view name, const std::string& arguments) const {
    return run_file(program_path().parent_path() / "links" / name, arguments);
  }

  std::string quiet_output_of(std::string_view name, const std::string& arguments) const {
    const Outcome outcome = run_link(name, arguments);
    EXPECT_EQ(outcome.status, 0) << arguments;
    EXPECT_EQ(outcome.err, "") << arguments;
    return outcome.out;
  }

  int blast_files(const std::string& stem) const {
    int count = 0;
    for (const char* ending : {"in", "hr", "sq"}) count += fs::exists(folder / (stem + ending)) ? 1 : 0;
    return count;
  }
};

TEST_F(Links, PrintBlastsVersionAndOurName) {
  std::vector<std::string_view> names{"makeblastdb", "blastdbcmd", "blastdb_aliastool", "blast_formatter",
                                      "psiblast"};
  for (const ProgramTraits& traits : kPrograms) names.push_back(traits.name);
  for (const std::string_view name : names) {
    EXPECT_EQ(quiet_output_of(name, "-version"),
              fmt::format("{}: 2.17.0+\n Package: {}", name, output_of("-version")));
  }
}

TEST_F(Links, DescribeThemselvesAsBlastDoes) {
  const std::string usage = quiet_output_of("blastp", "-h");
  EXPECT_THAT(usage, StartsWith("USAGE\n  blastp [-h] [-help] [-query FILE]"));
  EXPECT_THAT(usage, HasSubstr("\nDESCRIPTION\n   Protein-Protein BLAST 2.17.0+\n"));
}

TEST_F(Links, SearchAsTheCommandDoesButQuietly) {
  const Outcome direct = run("blastp -query queries.fa -db DB -outfmt 6");
  EXPECT_THAT(direct.err, HasSubstr("-device auto"));
  EXPECT_NE(direct.out, "");
  EXPECT_EQ(quiet_output_of("blastp", "-query - -db DB -outfmt 6 <queries.fa"), direct.out);
}

TEST_F(Links, BlastdbcmdIsDbcmd) {
  EXPECT_EQ(quiet_output_of("blastdbcmd", "-db DB -info"), output_of("dbcmd -db DB -info"));
}

TEST_F(Links, StillReportTrouble) {
  EXPECT_THAT(run_link("blastp", "-db DB").err, HasSubstr("warning:"));
  const Outcome missing = run_link("blastn", "-query dna.fa -db absent");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("BLAST Database error: No alias or index file found"));
}

TEST_F(Links, MakeblastdbWritesBlastsFiles) {
  EXPECT_THAT(quiet_output_of("makeblastdb", "-in dna.fa -dbtype nucl"), HasSubstr("added 1 sequences in"));
  EXPECT_EQ(blast_files("dna.fa.n"), 3);
  quiet_output_of("makeblastdb", "-in subjects.fa -dbtype=prot -out=new");
  EXPECT_EQ(blast_files("new.p"), 3);
  quiet_output_of("makeblastdb", "-dbtype nucl -out new <dna.fa");
  EXPECT_EQ(blast_files("new.n"), 3);
  EXPECT_EQ(blast_files("new.p"), 3);
  EXPECT_EQ(blast_files("DB.p"), 0);
}

TEST_F(Links, MakeblastdbLeavesNothingIfItFails) {
  const auto before = folder.contents();
  EXPECT_EQ(run_link("makeblastdb", "-in subjects.fa -dbtype nucl -out new").status, 1);
  EXPECT_THAT(quiet_output_of("makeblastdb", "-in subjects.fa -dbtype prot -help"), StartsWith("USAGE"));
  EXPECT_EQ(folder.contents(), before);
}

}  // namespace
}  // namespace shardblast::testing
