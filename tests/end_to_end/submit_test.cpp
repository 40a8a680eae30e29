// slurm/submit and the job scripts, with stand-ins for sbatch and srun that run everything at once.
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

class Submit : public ProgramTest {
 protected:
  void SetUp() override {
    use_stored_proteins();
    fs::create_directory(folder / "bin");
    add_command("sbatch", R"sh(tasks=1
      while [ "${1#--}" != "$1" ]; do case $1 in --array=1-*) tasks=${1#*1-} ;; esac; shift; done
      export SLURM_JOB_ID=7 SLURM_JOB_NODELIST=here SLURM_CPUS_PER_TASK=1
      for task in $(seq $tasks); do SLURM_ARRAY_TASK_ID=$task bash "$@" >&2 || exit; done
      echo 7)sh");
    add_command("srun", R"(until [ "$1" = "$SHARDBLAST" ]; do shift; done; exec "$@")");
    add_command("sleep", "exec /bin/sleep 0.02");
    folder.write("site.sh", "gpus_per_node=0\n");
    hits = output_of(search);
  }

  void add_command(const std::string& name, const std::string& script) const {
    fs::permissions(folder.write("bin/" + name, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
  }

  Outcome submit(const std::string& job, const std::string& arguments) const {
    return run_file(
        "/usr/bin/env",
        fmt::format(
            R"(PATH="$PWD/bin:$PATH" CUDA_VISIBLE_DEVICES= SHARDBLAST='{}' '{}' {} --site=./site.sh -- {})",
            program_path().string(), data_file("../../slurm/submit").string(), job, arguments));
  }

  void expect_done(const std::string& job, const std::string& flags) const {
    const Outcome outcome = submit(job, search + " " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  std::string search = "blastp -query peptides.fa -db DB -outfmt 6";
  std::string array = "array --parts=2";
  std::string hits;
};

TEST_F(Submit, JobsWriteThroughLinksAndRemoveTheirFolders) {
  for (const std::string& job : {array, std::string("search")}) {
    fs::create_symlink("target", folder / "out");
    expect_done(job, "--out out");
    fs::create_hard_link(folder / "target", folder / "same");
    EXPECT_EQ(read_file(folder / "same"), hits);
    folder.write("same", "earlier");
    expect_done(job, "--out=out");
    EXPECT_EQ(read_file(folder / "same"), hits);
    EXPECT_FALSE(fs::exists(folder / "out.parts") || fs::exists(folder / "out.checkpoint"));
    for (const char* name : {"out", "target", "same"}) fs::remove(folder / name);
  }
}

TEST_F(Submit, JobsRemoveOnlyWhatTheyMade) {
  for (const char* name : {"out.parts", "out.checkpoint"}) fs::create_directory(folder / name);
  folder.write("out.parts/notes", "mine");
  expect_done(array, "-out out");
  expect_done("search", "-out out");
  EXPECT_EQ(read_file(folder / "out.parts/notes"), "mine");
  EXPECT_TRUE(fs::is_empty(folder / "out.checkpoint"));
  folder.write("out.parts/2", "mine");
  EXPECT_THAT(submit(array, search + " -out out").err, HasSubstr("out.parts/2 would be overwritten"));
}

TEST_F(Submit, AnArrayOverwritesNoInput) {
  folder.write("site.conf", "query = 'queries.fa'  # quoted\r\n");
  folder.write("nodes.dmp", "1\t|\t1\t|\n");
  for (const auto& [flags, out] : std::map<std::string, std::string>{{"-query queries.fa", "DB.index.h5"},
                                                                     {"-query=queries.fa", "queries.fa"},
                                                                     {"-config site.conf", "queries.fa"},
                                                                     {"--config=site.conf", "site.conf"},
                                                                     {"-query peptides.fa", "nodes.dmp"}}) {
    const std::string before = read_file(folder / out);
    EXPECT_THAT(submit(array, fmt::format("blastp -db DB {} -out {}", flags, out)).err,
                HasSubstr("is an input"))
        << flags;
    EXPECT_EQ(read_file(folder / out), before);
  }
}

TEST_F(Submit, AJobWithGpusTakesTheCpuOnlyIfTold) {
  folder.write("site.sh", "gpus_per_node=1\n");
  const Outcome outcome = submit("search", search + " -out out");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("there is no GPU"));
  folder.write("cpu.conf", "device = cpu\n");
  expect_done("search", "-out out -device cpu");
  expect_done("search", "-out out -config cpu.conf");
}

}  // namespace
}  // namespace shardblast::testing
