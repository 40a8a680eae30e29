// What is written where, and what never is.
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

class OutputFiles : public ProgramTest {
 protected:
  void SetUp() override {
    use_stored_proteins();
    hits = output_of(search);
    ASSERT_NE(hits, "");
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const auto before = folder.contents();
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
    EXPECT_EQ(folder.contents(), before) << arguments;
  }

  std::string search = "blastp -query peptides.fa -db DB -outfmt 6 -device cpu";
  std::string hits;
};

TEST_F(OutputFiles, AnExistingFileIsWrittenInto) {
  for (const std::string flags : {"", " -checkpoint saved"}) {
    folder.write("hits", std::string(100'000, 'x'));
    fs::remove(folder / "same");
    fs::create_hard_link(folder / "hits", folder / "same");
    output_of(search + flags + " -out hits");
    EXPECT_EQ(read_file(folder / "same"), hits);
  }
  output_of(search + " -out /dev/fd/3 3>>hits && echo more >>same");
  EXPECT_EQ(read_file(folder / "hits"), hits + "more\n");
}

TEST_F(OutputFiles, ADanglingLinkIsFollowed) {
  fs::create_directory(folder / "scratch");
  fs::create_symlink("new", folder / "scratch/second");
  fs::create_symlink("scratch/second", folder / "first");
  output_of(search + " -out first");
  EXPECT_TRUE(fs::is_symlink(folder / "first"));
  EXPECT_EQ(read_file(folder / "scratch/new"), hits);
}

TEST_F(OutputFiles, StandardOutputHasManyNames) {
  fs::create_symlink("/dev/stdout", folder / "link");
  for (const char* name : {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"})
    EXPECT_EQ(output_of(search + " -out " + name), hits) << name;
}

TEST_F(OutputFiles, WhatLibrariesPrintStaysOutOfTheResults) {
  const Outcome outcome =
      run_file("/usr/bin/env",
               fmt::format("OMPI_MCA_mca_base_verbose=stdout OMPI_MCA_btl_base_verbose=100 '{}' {}",
                           program_path().string(), search),
               2);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, hits);
}

TEST_F(OutputFiles, MessagesGoNowhereIfStandardErrorIsClosed) {
  output_of("blastp -query peptides.fa -db DB -outfmt 6 -out hits 2>&-");
  EXPECT_EQ(read_file(folder / "hits"), hits);
}

TEST_F(OutputFiles, NoSearchOverwritesAnInput) {
  folder.write("site.conf", "evalue = 1\n");
  folder.write("ids", read_fasta(folder / "subjects.fa").front().title.substr(0, 6) + "\n");
  folder.write("names.dmp", "1\t|\troot\t|\t\t|\tscientific name\t|\n");
  fs::create_hard_link(folder / "peptides.fa", folder / "alias");
  const std::string volume = lines_of(output_of("dbinfo -db DB")).back().substr(std::size("file:"));
  for (const std::string& flags : std::vector<std::string>{
           "-out alias", "-report peptides.fa", "-config site.conf -out site.conf", "-out DB.index.h5",
           "-report " + volume, "-negative_seqidlist ids -out ids", "-out names.dmp", ">>peptides.fa"})
    expect_refusal(search + " " + flags, "is an input");
  expect_refusal("blastp -db DB -out queries.fa <queries.fa", "is an input");
  expect_refusal("blastp -query queries.fa -subject - -out subjects.fa <subjects.fa", "is an input");
}

TEST_F(OutputFiles, TwoOutputsNeverShareAFile) {
  for (const char* flags :
       {"-out new -report ./new", "-report /dev/stdout", "-checkpoint . -out shardblast-hits"})
    expect_refusal(search + " " + flags, "cannot both be");
  output_of(search + " -out /dev/null -report /dev/null");
}

TEST_F(OutputFiles, ANameThatCannotServeIsRefusedBeforeTheSearch) {
  expect_refusal(search + " -out ''", "-out needs the name of a file");
  expect_refusal(search + " -report ''", "-report needs the name of a file");
  for (const char* name : {".", "absent/", "absent/hits"}) {
    EXPECT_EQ(run(search + " -checkpoint saved -out " + name).status, 1) << name;
    EXPECT_EQ(read_file(folder / "saved/shardblast-hits"), "");
  }
}

TEST_F(OutputFiles, AStoppedSubjectSearchLeavesNothingInTheTemporaryFolder) {
  // The search waits for subjects from a pipe that stays open.
  folder.write("stop.sh", R"sh(export TMPDIR=$PWD/tmp
    mkdir -p tmp; rm -f pipe; mkfifo pipe; exec 3<>pipe
    "$1" blastp -query peptides.fa -subject pipe &
    until [ -n "$(find tmp -name owner)" ] || ! kill -0 $!; do sleep 0.01; done
    kill -$2 $!; wait $!)sh");
  const auto stop = [&](const char* signal) {
    return run_file("/bin/sh", fmt::format("stop.sh '{}' {}", program_path().string(), signal)).status;
  };
  EXPECT_EQ(stop("TERM"), 128 + 15);
  EXPECT_TRUE(fs::is_empty(folder / "tmp"));
  EXPECT_EQ(stop("KILL"), 128 + 9);
  run_file("/usr/bin/env", fmt::format("TMPDIR=tmp '{}' blastp -query peptides.fa -subject peptides.fa",
                                       program_path().string()));
  EXPECT_TRUE(fs::is_empty(folder / "tmp"));
}

}  // namespace
}  // namespace shardblast::testing
