// The output does not depend on how a search is run.
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/gpu.hpp"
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

std::size_t subjects_of_first_query(const std::string& table) {
  std::set<std::string> subjects;
  for (const std::string& line : lines_of(table)) {
    if (line.starts_with("q0\t")) subjects.insert(line.substr(0, line.find('\t', 3)));
  }
  return subjects.size();
}

struct Search {
  std::string name;
  std::string options;
  std::size_t subjects;  ///< of the first query
};

/// One test takes all the layouts of a device, as making the data and the plain answer costs as much as any.
// NOLINTNEXTLINE(misc-multiple-inheritance)
class OneAnswer : public ProgramTest, public ::testing::WithParamInterface<Search> {
 protected:
  /// Compares with one chunk, one batch and one thread on the CPU.
  void expect_same(const std::vector<Layout>& layouts) const {
    // The first family overfills the list of candidates, and the last query has no relatives.
    const Families families = make_families(1, {1100, 40, 3, 0});
    folder.write("queries.fa", to_fasta(families.queries));
    folder.write("subjects.fa", to_fasta(families.subjects));
    output_of("makedb -in subjects.fa -dbtype prot -out whole -chunk_letters 1000000");
    const std::string search =
        "blastp -query queries.fa -outfmt '6 std score qseq sseq' " + GetParam().options;
    const std::string plain = output_of(search + " -db whole -device cpu -num_threads 1");
    EXPECT_EQ(subjects_of_first_query(plain), GetParam().subjects);
    for (const Layout& layout : layouts) {
      SCOPED_TRACE(layout.name);
      output_of(fmt::format("makedb -in subjects.fa -dbtype prot -out cut -chunk_letters {}",
                            layout.chunk_letters));
      output_of(search + " -db cut -out hits.tsv -report run.json " + layout.flags, layout.ranks);
      EXPECT_EQ(read_file(folder / "hits.tsv"), plain);
      const auto report = nlohmann::json::parse(read_file(folder / "run.json"));
      EXPECT_EQ(report.at("merge"), layout.merge);
      EXPECT_EQ(std::ssize(report.at("ranks")), std::max(1, layout.ranks));
      for (const auto& rank : report.at("ranks")) EXPECT_GT(rank.at("survivors").at("score"), 0) << rank;
    }
  }
};

TEST_P(OneAnswer, OnTheCpu) {
  expect_same({
      {"ThreeThreads", 0, 5000, "-device cpu -num_threads 3", "none"},
      {"AChunkForEachSubject", 0, 1, "-device cpu -batch_letters 1", "none"},
      {"OneRank", 1, 12000, "-device cpu -batch_letters 150", "none"},
      {"TwoRanks", 2, 5000, "-device cpu -num_threads 2 -batch_letters 1", "mpi"},
      {"ThreeRanks", 3, 12000, "-device cpu -merge mpi", "mpi"},
      {"MoreRanksThanChunks", 3, 150000, "-device cpu -batch_letters 150", "mpi"},
  });
}

TEST_P(OneAnswer, OnTheGpu) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  expect_same({
      {"Gpu", 0, 5000, "-device gpu", "none"},
      {"GpuPortableKernels", 0, 12000,
       "-device gpu -filter_kernel shared -score_kernel int32 -batch_letters 1", "none"},
      {"GpuTwoRanksMpi", 2, 5000, "-device gpu -merge mpi", "mpi"},
      {"GpuFourRanksNccl", 4, 12000, "-device gpu -merge nccl -batch_letters 150", "nccl"},
      {"GpuMoreRanksThanChunksNccl", 3, 150000, "-device gpu -merge nccl", "nccl"},
  });
}

TEST_P(OneAnswer, WithTheGpuKernelsOfAmpere) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  if (!kernels::gpu_has_filter(0, kernels::FilterForm::kMma))
    GTEST_SKIP() << excuse_gpu_test("there is no mma filter");
  expect_same(
      {{"Mma", 0, 12000, "-device gpu -filter_kernel mma -score_kernel half2 -batch_letters 150", "none"}});
}

std::vector<Search> searches() {
  return {{"Default", "-max_target_seqs 500", 500},
          {"FinalAtTheFirstCut", "-max_target_seqs 5 -comp_based_stats 0", 5},
          {"FinalOnRank0", "-max_target_seqs 5 -culling_limit 9 -comp_based_stats 0", 5},
          {"Fast", "-max_target_seqs 50 -task blastp-fast", 50},
          {"TwoFirstCuts", "-seg '12 3.2 3.3' -soft_masking true", 500}};
}

INSTANTIATE_TEST_SUITE_P(Blastp, OneAnswer, ::testing::ValuesIn(searches()),
                         [](const auto& search) { return search.param.name; });

}  // namespace
}  // namespace shardblast::testing
