// The output does not depend on how a search is run.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/end_to_end/program.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

struct Layout {
  std::string name;
  int ranks;
  int chunk_letters;
  std::string flags;
  std::string merge;  ///< that the report must name
};

// NOLINTNEXTLINE(misc-multiple-inheritance)
class OneAnswer : public ProgramTest, public ::testing::WithParamInterface<Layout> {
 protected:
  void SetUp() override {
    if (GetParam().flags.starts_with("-device gpu")) {
      if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
    }
    if (GetParam().flags.find("-filter_kernel mma") != std::string::npos) {
      const Outcome probe =
          run(fmt::format("blastp -filter_kernel mma -subject '{}'", data_file("peptides.fa").string()));
      if (probe.err.find("the mma filter needs") != std::string::npos) GTEST_SKIP() << probe.err;
    }
    // The first family overfills the list of candidates, and the last query has no relatives.
    const Families families = make_families(1, {1100, 40, 3, 0});
    folder.write("queries.fa", to_fasta(families.queries));
    folder.write("subjects.fa", to_fasta(families.subjects));
    output_of("makedb -in subjects.fa -dbtype prot -out whole -chunk_letters 1000000");
    output_of(fmt::format("makedb -in subjects.fa -dbtype prot -out cut -chunk_letters {}",
                          GetParam().chunk_letters));
  }

  /// Compares with one chunk, one batch and one thread on the CPU, and returns that table.
  std::string expect_same(const std::string& options) const {
    const std::string search = "blastp -query queries.fa -outfmt '6 std score qseq sseq' " + options;
    std::string plain = output_of(search + " -db whole -device cpu -num_threads 1");
    const Layout& layout = GetParam();
    output_of(search + " -db cut -out hits.tsv -report run.json " + layout.flags, layout.ranks);
    EXPECT_EQ(read_file(folder / "hits.tsv"), plain) << options;
    return plain;
  }

  void expect_every_shard_had_hits() const {
    const auto report = nlohmann::json::parse(read_file(folder / "run.json"));
    EXPECT_EQ(report.at("merge"), GetParam().merge);
    EXPECT_EQ(std::ssize(report.at("ranks")), std::max(1, GetParam().ranks));
    for (const auto& rank : report.at("ranks")) EXPECT_GT(rank.at("survivors").at("score"), 0) << rank;
  }
};

std::size_t subjects_of_first_query(const std::string& table) {
  std::set<std::string> subjects;
  for (const std::string& line : lines_of(table)) {
    if (line.starts_with("q0\t")) subjects.insert(line.substr(0, line.find('\t', 3)));
  }
  return subjects.size();
}

TEST_P(OneAnswer, GivesTheSameBytes) {
  EXPECT_EQ(subjects_of_first_query(expect_same("-max_target_seqs 500")), 500);
  expect_every_shard_had_hits();
  // Here the first merge makes the final cut.
  EXPECT_EQ(subjects_of_first_query(expect_same("-max_target_seqs 5 -comp_based_stats 0")), 5);
  // Here rank 0 does.
  EXPECT_EQ(subjects_of_first_query(expect_same("-max_target_seqs 5 -culling_limit 9 -comp_based_stats 0")),
            5);
  EXPECT_EQ(subjects_of_first_query(expect_same("-max_target_seqs 50 -task blastp-fast")), 50);
  // Here two first cuts are joined.
  EXPECT_EQ(subjects_of_first_query(expect_same("-seg '12 3.2 3.3' -soft_masking true")), 500);
}

std::vector<Layout> layouts() {
  return {
      {"ThreeThreads", 0, 5000, "-device cpu -num_threads 3", "none"},
      {"AChunkForEachSubject", 0, 1, "-device cpu -batch_letters 1", "none"},
      {"OneRank", 1, 12000, "-device cpu -batch_letters 150", "none"},
      {"TwoRanks", 2, 5000, "-device cpu -num_threads 2 -batch_letters 1", "mpi"},
      {"ThreeRanks", 3, 12000, "-device cpu -merge mpi", "mpi"},
      {"MoreRanksThanChunks", 3, 150000, "-device cpu -batch_letters 150", "mpi"},
      {"Gpu", 0, 5000, "-device gpu", "none"},
      {"GpuPortableKernels", 0, 12000,
       "-device gpu -filter_kernel shared -score_kernel int32 -batch_letters 1", "none"},
      {"GpuAmpereKernels", 0, 12000, "-device gpu -filter_kernel mma -score_kernel half2 -batch_letters 150",
       "none"},
      {"GpuTwoRanksMpi", 2, 5000, "-device gpu -merge mpi", "mpi"},
      {"GpuFourRanksNccl", 4, 12000, "-device gpu -merge nccl -batch_letters 150", "nccl"},
      {"GpuMoreRanksThanChunksNccl", 3, 150000, "-device gpu -merge nccl", "nccl"},
  };
}

INSTANTIATE_TEST_SUITE_P(Blastp, OneAnswer, ::testing::ValuesIn(layouts()),
                         [](const auto& layout) { return layout.param.name; });

}  // namespace
}  // namespace shardblast::testing
