// blastn's output does not depend on how a search is run, or on where chunks cut the records.
#include <nlohmann/json.hpp>

#include "sequence/alphabet.hpp"
#include "tests/end_to_end/program.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

struct DnaLayout {
  std::string name;
  int ranks;
  int chunk_letters;
  std::string flags;
  std::string merge;  ///< that the report must name
};

// NOLINTNEXTLINE(misc-multiple-inheritance)
class OneDnaAnswer : public ProgramTest, public ::testing::WithParamInterface<DnaLayout> {
 protected:
  void SetUp() override {
    if (GetParam().flags.starts_with("-device gpu")) {
      if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
    }
    RandomDna random(1);
    const std::string gene = random.make(300);
    const std::string satellite = repeat(random.make(23), 8);
    std::string chromosome = gene;
    for (const std::string& piece :
         {std::string(70, 'N'), other_strand(random.mutate(gene, 5, 1)), random.make(200), satellite,
          random.blur(random.mutate(gene, 15, 1), 10), std::string(50, 'A')})
      chromosome += piece;
    std::vector<Record> subjects{{"chromosome", chromosome}, {"one", "G"}};
    // Reads that follow each other in the gene, so that a match runs on over their edges.
    for (std::size_t at = 0; at < gene.size(); at += 60)
      subjects.push_back({fmt::format("read{}", at), gene.substr(at, 60)});
    folder.write("subjects.fa", to_fasta(subjects));
    folder.write("queries.fa", to_fasta({{"gene", random.blur(gene, 1)},
                                         {"stranger", random.make(100)},
                                         {"satellite", satellite},
                                         {"tail", std::string(40, 'T')}}));
    output_of("makedb -in subjects.fa -dbtype nucl -out whole -chunk_letters 1000000");
    output_of(fmt::format("makedb -in subjects.fa -dbtype nucl -out cut -chunk_letters {}",
                          GetParam().chunk_letters));
  }
};

TEST_P(OneDnaAnswer, GivesTheSameBytes) {
  const DnaLayout& layout = GetParam();
  for (const std::string options : {"-dust no", "-task blastn -max_target_seqs 5",
                                    "-task dc-megablast -template_type coding_and_optimal"}) {
    const std::string search = "blastn -query queries.fa -outfmt '6 std score qseq sseq' " + options;
    const std::string plain = output_of(search + " -db whole -device cpu -num_threads 1");
    EXPECT_THAT(plain, ::testing::HasSubstr("gene\tchromosome"));
    EXPECT_THAT(plain, ::testing::HasSubstr("gene\tread"));
    output_of(search + " -db cut -out hits.tsv -report run.json " + layout.flags, layout.ranks);
    EXPECT_EQ(read_file(folder / "hits.tsv"), plain) << options;
  }
  EXPECT_EQ(nlohmann::json::parse(read_file(folder / "run.json")).at("merge"), layout.merge);
}

using EqualReads = ProgramTest;

TEST_F(EqualReads, AreAllFoundThoughTheyEndWhereChunksDo) {
  RandomSequences random(1, 4);
  std::vector<Record> reads(60);
  for (int number = 0; Record& read : reads)
    read = {std::to_string(number++), decode(random.make(150), kBaseSymbols)};
  folder.write("reads.fa", to_fasta(reads));
  output_of("makedb -in reads.fa -dbtype nucl -out reads -chunk_letters 300");
  for (const std::string program : {"blastn", "tblastx"}) {
    for (const int ranks : {0, 3}) {
      const auto rows =
          lines_of(output_of(program + " -query reads.fa -db reads -device cpu -max_target_seqs 1 -max_hsps "
                                       "1 -outfmt '6 qseqid sseqid slen'",
                             ranks));
      ASSERT_EQ(rows.size(), reads.size()) << program << ranks;
      for (std::size_t at = 0; at < rows.size(); ++at) ASSERT_EQ(rows[at], fmt::format("{0}\t{0}\t150", at));
    }
  }
}

std::vector<DnaLayout> layouts() {
  return {
      {"ChunksOfThreeBases", 0, 3, "-device cpu -num_threads 3", "none"},
      {"ABatchForEachQuery", 0, 300, "-device cpu -batch_letters 1", "none"},
      {"TwoRanks", 2, 7, "-device cpu -num_threads 2", "mpi"},
      {"MoreRanksThanChunks", 3, 1001, "-device cpu -batch_letters 150", "mpi"},
      {"Gpu", 0, 7, "-device gpu", "none"},
      {"GpuTwoRanksMpi", 2, 301, "-device gpu -merge mpi", "mpi"},
      {"GpuFourRanksNccl", 4, 33, "-device gpu -merge nccl -batch_letters 150", "nccl"},
      {"GpuMoreRanksThanChunksNccl", 3, 1001, "-device gpu -merge nccl", "nccl"},
  };
}

INSTANTIATE_TEST_SUITE_P(Blastn, OneDnaAnswer, ::testing::ValuesIn(layouts()),
                         [](const auto& layout) { return layout.param.name; });

}  // namespace
}  // namespace shardblast::testing
