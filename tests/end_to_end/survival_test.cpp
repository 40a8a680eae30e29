// Checkpoints, signals, and jobs in which one rank fails.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/end_to_end/program.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

/// The program in the background. Each rank runs `prelude` in a shell first.
class Job {
 public:
  Job(const Scratch& folder, const std::string& arguments, int ranks, const std::string& prelude = "true") {
    temporary_.write("pids", "");
    const std::string command = fmt::format(
        "cd '{0}' && exec </dev/null >'{1}/out' 2>'{1}/err' && exec env TMPDIR='{1}' {2} "
        "sh -c 'echo $$ >>{1}/pids && {3} && exec \"$0\" \"$@\"' '{4}' {5}",
        folder.path().string(), temporary_.path().string(), launcher(ranks), prelude, program_path().string(),
        arguments);
    pid_ = ::fork();
    if (pid_ < 0) throw std::runtime_error("cannot fork");
    if (pid_ > 0) return;
    ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    ::_exit(127);
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    if (!has_ended() && ::kill(pid_, SIGTERM) == 0) has_ended(0);
  }

  /// Or until the job ends.
  template <class Condition>
  void wait_until(const Condition& holds) {
    while (!has_ended() && !holds()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  /// Ranks count in the order in which they started.
  void signal(std::size_t rank, int number) {
    if (!has_ended()) ::kill(std::stoi(lines_of(read_file(temporary_ / "pids")).at(rank)), number);
  }

  Outcome finish() {
    has_ended(0);
    return {WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_),
            read_file(temporary_ / "out"), read_file(temporary_ / "err")};
  }

 private:
  bool has_ended(int flags = WNOHANG) {
    ended_ = ended_ || ::waitpid(pid_, &status_, flags) == pid_;
    return ended_;
  }

  Scratch temporary_;
  pid_t pid_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

class Survival : public ProgramTest {
 protected:
  static constexpr std::size_t kQueries = 300;

  void SetUp() override {
    const Families families = make_families(1, std::vector<std::size_t>(kQueries, 1));
    folder.write("queries.fa", to_fasta(families.queries));
    folder.write("subjects.fa", to_fasta(families.subjects));
    output_of("makedb -in subjects.fa -dbtype prot -out DB -chunk_letters 5000");
  }

  std::size_t queries_saved() const {
    const fs::path state = folder / "saved/shardblast-state.json";
    return fs::exists(state) ? nlohmann::json::parse(read_file(state)).at("next_query").get<std::size_t>()
                             : 0;
  }

  void expect_resumes(int ranks) const {
    const std::size_t saved = queries_saved();
    EXPECT_GT(saved, 0);
    output_of(resumable + " -report run.json", ranks);
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / "run.json")).at("queries").at("sequences"),
              kQueries - saved);
    EXPECT_EQ(read_file(folder / "hits.tsv"), output_of(plain));
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }

  void make_local_copy(const std::string& host, const std::string& input) const {
    fs::create_directory(folder / host);
    output_of(fmt::format("makedb -in {} -dbtype prot -out {}/local -chunk_letters 5000", input, host));
  }

  /// As if each of two hosts had its own copy of the database.
  Outcome run_with_second_rank_on(const std::string& host) const {
    make_local_copy("first", "subjects.fa");
    folder.write("rank.sh", R"(export BLASTDB=first
        [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || BLASTDB=$2
        exec "$1" blastp -query queries.fa -db local -outfmt 6 -device cpu -out hits.tsv)");
    return run_file("/bin/sh", fmt::format("rank.sh '{}' {}", program_path().string(), host), 2);
  }

  std::string plain = "blastp -query queries.fa -db DB -outfmt 6 -device cpu -evalue 1e-3";
  std::string resumable = plain + " -checkpoint saved -out hits.tsv";
  std::string slow = resumable + " -batch_letters 1";
};

TEST_F(Survival, RunsKilledAtRandomMomentsResumeToTheSameBytes) {
  RandomSequences random(5);
  int killed = 0;
  for (const int ranks : {0, 0, 0, 3, 0, 0, 0, 0}) {
    const std::size_t goal = queries_saved() + random.between(1, 10);
    Job job(folder, slow, ranks);
    job.wait_until([&] { return queries_saved() >= goal; });
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(3000)));
    job.signal(random.below(std::max(1, ranks)), SIGKILL);
    const Outcome outcome = job.finish();
    ASSERT_GE(queries_saved(), std::min(goal, kQueries)) << outcome.err;
    if (outcome.status != 0) ++killed;
    EXPECT_TRUE(queries_saved() == kQueries || !fs::exists(folder / "hits.tsv"));
  }
  EXPECT_GT(killed, 0);
  expect_resumes(2);
}

TEST_F(Survival, SignalUsr1ToAnyRankStopsWith75) {
  for (const int ranks : {0, 2}) {
    const std::size_t before = queries_saved();
    Job job(folder, slow, ranks);
    job.wait_until([&] { return queries_saved() > before; });
    job.signal(ranks / 2, SIGUSR1);
    const Outcome outcome = job.finish();
    EXPECT_EQ(outcome.status, 75);
    EXPECT_THAT(outcome.err, HasSubstr("stopped by SIGUSR1"));
    EXPECT_FALSE(fs::exists(folder / "hits.tsv"));
  }
  expect_resumes(0);
}

TEST_F(Survival, ACheckpointOutlivesAFullDisk) {
  const Outcome outcome = Job(folder, slow, 0, "ulimit -f 4").finish();
  EXPECT_EQ(outcome.status, 6);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write saved/shardblast-hits"));
  expect_resumes(0);
}

TEST_F(Survival, ACheckpointOfAnotherSearchIsRefused) {
  output_of(resumable);
  expect_refusal(resumable + " -max_target_seqs 3",
                 "-max_target_seqs was the default, and has changed to '3'");
  expect_refusal(resumable + " -query_part 1/2", "-query_part was");
  expect_refusal("blastp -db DB -outfmt 6 -checkpoint saved", "needs its inputs in files");
  const std::string queries = read_file(folder / "queries.fa");
  damage(folder / "queries.fa", "q7");
  expect_refusal(resumable, "the query file's checksum was");
  folder.write("queries.fa", queries);
  output_of(resumable + " -num_threads 1 -host_memory 1G");
  output_of("makedb -in queries.fa -dbtype prot -out DB -append");
  expect_refusal(resumable, "the database's checksum was");
}

TEST_F(Survival, ACheckpointThatIsDamagedOrNewerIsRefused) {
  output_of(resumable);
  damage(folder / "saved/shardblast-hits", "q");
  expect_refusal(resumable, "shardblast-hits is damaged");
  folder.write("saved/shardblast-state.json", R"({"format": 1, "sea)");
  expect_refusal(resumable, "shardblast-state.json is damaged");
  folder.write("saved/shardblast-state.json", R"({"format": 1000})");
  expect_refusal(resumable, "newer format");
}

TEST_F(Survival, ACheckpointServesOneSearchAtATime) {
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  Job first(folder, resumable + " -report pipe", 0);  // waits for a reader
  first.wait_until([&] { return fs::exists(folder / "saved/shardblast-state.json"); });
  expect_refusal(resumable, "another search is using the checkpoint");
}

TEST_F(Survival, AFullDiskEndsEveryRankWithOneMessage) {
  const Outcome outcome = run(plain + " -batch_letters 1 -out /dev/full", 2);
  EXPECT_EQ(outcome.status, 6);
  EXPECT_THAT(outcome.err,
              ::testing::ContainsRegex("error: rank 0 on [^ ]+: cannot write /dev/full: No space"));
  EXPECT_EQ(outcome.err.find("shardblast: error"), outcome.err.rfind("shardblast: error")) << outcome.err;
}

TEST_F(Survival, AFailureOfAnotherRankThanTheFirstIsNamedOnce) {
  make_local_copy("copy", "subjects.fa");
  const std::string volume = lines_of(output_of("dbinfo -db copy/local")).back().substr(std::size("file:"));
  for (const Record& subject : read_fasta(folder / "subjects.fa")) {
    const Sequence letters = encode(subject.letters);
    damage(folder / volume, {letters.begin(), letters.end()});
  }
  const Outcome outcome = run_with_second_rank_on("copy");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("error: rank 1 on [^ ]+: " + volume + " is damaged"));
  EXPECT_EQ(outcome.err.find("shardblast: error"), outcome.err.rfind("shardblast: error")) << outcome.err;
  EXPECT_FALSE(fs::exists(folder / "hits.tsv"));
}

TEST_F(Survival, RanksThatSeeDifferentDatabasesAreRefused) {
  make_local_copy("stale", "queries.fa");
  const Outcome outcome = run_with_second_rank_on("stale");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("rank 1 on [^ ]+: stale/local[^ ]* is not the database"));
}

}  // namespace
}  // namespace shardblast::testing
