// Which processes of a launcher work together, and which apart.
#include <nlohmann/json.hpp>

#include "support/scoped_variable.hpp"
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Launchers : public ProgramTest {
 protected:
  void SetUp() override {
    use_stored_proteins();
    const std::vector<Record> queries = read_fasta(folder / "queries.fa");
    for (const int task : {0, 1}) folder.write(fmt::format("q{}.fa", task), to_fasta({queries.at(task)}));
  }

  /// The script has the program in $sb, its links in $links and its own number in $n.
  Outcome run_tasks(int tasks, const std::string& script) const {
    folder.write("task.sh", fmt::format("sb='{}' links='{}' n=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}\n{}\n",
                                        program_path().string(),
                                        (program_path().parent_path() / "links").string(), script));
    return run_file("/bin/sh", "-e task.sh", tasks);
  }

  void expect_own_results(int tasks, const std::string& script) const {
    const Outcome outcome = run_tasks(tasks, script);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    for (const int task : {0, 1}) {
      EXPECT_EQ(read_file(folder / fmt::format("o{}", task)),
                output_of(fmt::format("blastp -query q{}.fa -db DB -outfmt 6", task)));
    }
  }

  nlohmann::json threads_of(const fs::path& program, const std::string& arguments) const {
    EXPECT_EQ(run_file(program, arguments + " -query q0.fa -db DB -report run.json").status, 0);
    return nlohmann::json::parse(read_file(folder / "run.json")).at("ranks").at(0).at("threads");
  }
};

TEST_F(Launchers, EachTaskOfALinkDoesItsOwnWork) {
  expect_own_results(2, R"("$links/makeblastdb" -in subjects.fa -dbtype prot -out own$n
                           "$links/blastp" -query q$n.fa -db own$n -outfmt 6 -out o$n)");
}

TEST_F(Launchers, TheSwitchRunsTasksApart) {
  expect_own_results(2, R"(SHARDBLAST_ALONE=1 "$sb" blastp -query q$n.fa -db DB -outfmt 6 -out o$n)");
}

TEST_F(Launchers, ALoneTaskMaySearchTwice) {
  expect_own_results(1, R"(for n in 0 1; do "$sb" blastp -query q$n.fa -db DB -outfmt 6 -out o$n; done)");
}

TEST_F(Launchers, CommandsThatOnlyReadLeaveMpiForTheSearch) {
  const Outcome outcome = run_tasks(2, R"("$sb" -version; "$sb" blastp -help; "$sb" dbinfo -db DB >info$n
                                          "$sb" blastp -query q0.fa -db DB -report run.json)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(folder / "info1"), HasSubstr("sequences:"));
  EXPECT_EQ(nlohmann::json::parse(read_file(folder / "run.json")).at("ranks").size(), 2);
}

TEST_F(Launchers, RanksWithDifferentWorkAreRefused) {
  for (const char* script :
       {R"("$sb" blastp -query q$n.fa -db DB -out o$n)",
        R"("$sb" makedb -in q$n.fa -dbtype prot -out made$n)", R"("$sb" blastp -db DB -out o0 <q$n.fa)",
        R"("$sb" blastp -db DB -query q0.fa >redirected$n)",
        R"(mkdir $n; cp q$n.fa $n/q; cd $n; "$sb" blastp -query q -db ../DB -out o)"}) {
    const Outcome outcome = run_tasks(2, script);
    EXPECT_EQ(outcome.status, 1) << script;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("but rank 0"), HasSubstr("SHARDBLAST_ALONE=1")));
  }
  EXPECT_FALSE(fs::exists(folder / "o0"));
}

TEST_F(Launchers, RanksMayKeepLogsOfTheirOwn) {
  EXPECT_EQ(run_tasks(2, R"("$sb" blastp -query q0.fa -db DB -out o >log$n 2>&1)").status, 0);
}

TEST_F(Launchers, LinksUseOneThreadUnlessTold) {
  const fs::path link = program_path().parent_path() / "links/blastp";
  EXPECT_EQ(threads_of(link, ""), 1);
  EXPECT_EQ(threads_of(link, "-num_threads 4096"), threads_of(program_path(), "blastp"));
}

TEST_F(Launchers, ASlurmJobWithGpusTakesTheCpuOnlyIfTold) {
  const ScopedVariable job("SLURM_GPUS_ON_NODE", "1");
  const ScopedVariable absent("CUDA_VISIBLE_DEVICES", "99");
  const Outcome outcome = run("blastp -query q0.fa -db DB");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("asked for GPUs"), HasSubstr("-device cpu")));
  output_of("blastp -query q0.fa -db DB -device cpu");
  const ScopedVariable hidden("CUDA_VISIBLE_DEVICES", "");
  output_of("blastp -query q0.fa -db DB");
}

}  // namespace
}  // namespace shardblast::testing
