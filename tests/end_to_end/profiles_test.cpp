// psiblast and msa. BLAST+'s own answers are in blast_answers_test.cpp and formats_test.cpp.
#include "tests/end_to_end/program.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Lt;
using ::testing::Not;

std::string replaced(std::string text, std::string_view old, std::string_view by) {
  return text.replace(text.find(old), old.size(), by);
}

class Profiles : public ProgramTest {
 protected:
  void use_family() const {
    use_stored_proteins();
    for (const char* name : {"family.fa", "family.pssm"}) folder.write(name, read_file(data_file(name)));
  }

  void use(const Families& families) const {
    folder.write("queries.fa", to_fasta(families.queries));
    folder.write("subjects.fa", to_fasta(families.subjects));
    output_of("makedb -in subjects.fa -dbtype prot -out DB -chunk_letters 1000");
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }

  std::map<std::string, std::string> files_in(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const fs::path& file : fs::directory_iterator(folder / name))
      files[file.filename()] = read_file(file);
    return files;
  }

  /// All that both commands write.
  std::map<std::string, std::string> answers(const std::string& flags, int ranks = 0) const {
    fs::remove_all(folder / "out");
    const std::string search = fmt::format("-query queries.fa -db DB {}", flags);
    output_of(fmt::format("msa {} -out out -hits out/hits", search), ranks);
    output_of(fmt::format("psiblast {} -num_iterations 3 -out out/report -out_pssm out/pssm", search), ranks);
    return files_in("out");
  }
};

TEST_F(Profiles, ASavedProfileRepeatsItsRound) {
  use_family();
  folder.write("one.fa", to_fasta({read_fasta(folder / "queries.fa").front()}));
  const std::string search = "psiblast -db DB -outfmt 6 ";
  const std::string first = output_of(search + "-query one.fa -out_pssm none");
  EXPECT_FALSE(fs::exists(folder / "none"));
  EXPECT_EQ(first, output_of("blastp -db DB -outfmt 6 -query one.fa"));
  const std::string both = output_of(
      search + "-query one.fa -num_iterations 2 -out_pssm p -save_each_pssm -save_pssm_after_last_round");
  EXPECT_EQ(both, fmt::format("{}{}\nSearch has CONVERGED!\n", first, output_of(search + "-in_pssm p.1")));
  EXPECT_NE(read_file(folder / "p.2"), read_file(folder / "p.1"));
}

TEST_F(Profiles, ALetterThatAProfileForbidsIsPassedByGaps) {
  use_family();
  std::string letters = read_fasta(folder / "family.fa").front().letters;
  std::erase(letters, '-');
  letters[letters.size() / 2] = 'Z';
  folder.write("z.fa", to_fasta({{"z", letters}}));
  EXPECT_EQ(output_of("psiblast -in_pssm family.pssm -subject z.fa -comp_based_stats 0 -evalue 1e-9 -outfmt "
                      "'6 mismatch gaps'"),
            "0\t2\n");
}

TEST_F(Profiles, AnArchiveOfTblastnGivesItsRows) {
  use_family();
  folder.write(
      "gene.fa",
      ">gene\nAAATTTGTTAATAAAACCAAAAAATATCATGCTCATGATGAAAAAAATGAATGTGGTATTGGTGATACCGTTCGTATTATGGAAACCCGT\n");
  output_of("makedb -in gene.fa -dbtype nucl -out N");
  const std::string search = "tblastn -in_pssm family.pssm -db N -outfmt ";
  output_of(search + "11 -out archive");
  EXPECT_THAT(output_of("format -archive archive -outfmt 6"),
              AllOf(HasSubstr("gene"), output_of(search + "6")));
}

TEST_F(Profiles, EveryFormatOfAnAlignmentGivesOneProfile) {
  use_family();
  const auto profile_of = [&](const std::string& text) {
    folder.write("rows", text);
    return output_of("psiblast -db DB -in_msa rows -out /dev/null -out_ascii_pssm /dev/stdout");
  };
  const std::string expected = profile_of(">a\nKFVNK--TKKYH\n>b\nKIVKRGGTYKLK\n>c\n-YV-R--SKKYH\n");
  EXPECT_THAT(expected, HasSubstr("\n   10 H "));
  EXPECT_EQ(profile_of(">a\nKFVNKTKKYH\n>b\nKIVKRggTYKLK\n>c\n-YV-RSKKYH\n"), expected);
  EXPECT_EQ(profile_of("3 12\na KFVNK-\nb KIVKRG\nc -YV-R-\n\n-TKKYH\nGTYKLK\n-SKKYH\n"), expected);
  EXPECT_EQ(profile_of("CLUSTAL W\n\na KFVNK-\nb KIVKRG\nc -YV-R-\n    *\n\na -TKKYH\nb GTYKLK\nc -SKKYH\n"),
            expected);
  EXPECT_EQ(profile_of("# STOCKHOLM 1.0\na KFVNK..TKKYH\nb KIVKRggTYKLK\nc -YV-R..SKKYH\n//\n"), expected);
}

TEST_F(Profiles, BadInputIsNamed) {
  use_family();
  const auto expect_bad = [&](const char* flag, const std::string& text, const std::string& cause) {
    folder.write("bad", text);
    expect_refusal(fmt::format("psiblast -db DB {} bad", flag), cause);
  };
  expect_bad("-in_msa", "", "the alignment is empty");
  expect_bad("-in_msa", ">a\nKFVNK\n>b\nKIV\n", "the row 'b' has 3 columns, but the first has 5");
  expect_bad("-in_msa", ">a\nKF?NK\n", "'?' is neither a residue nor a gap");
  expect_bad("-in_msa", ">a\n---\n>b\nKIV\n", "the query's row has no residues");
  const std::string pssm = read_file(folder / "family.pssm");
  expect_bad("-in_pssm", ">a\nKFVNK\n", "not a PSSM");
  expect_bad("-in_pssm", pssm.substr(0, pssm.find("finalData")), "the file ends");
  expect_bad("-in_pssm", replaced(pssm, "numColumns 30", "numColumns 31"), "its query has 30 letters");
  expect_bad("-in_pssm", replaced(pssm, "-32768,", ""), "scores has 839 values");
  expect_bad("-in_pssm", replaced(pssm, "-32768", "4000"), "the score 4000 is above");
  expect_refusal("psiblast -db DB -in_pssm family.pssm -matrix PAM30", "was made with BLOSUM62");
  expect_refusal("psiblast -db DB -in_msa family.fa -msa_master_idx 7", "has 6 rows");
  expect_refusal("psiblast -db DB -in_msa family.fa -query queries.fa", "only one of");
  expect_refusal("psiblast -db DB -in_msa family.fa -out_pssm family.fa", "cannot also be its output");
  expect_refusal("msa -db DB -query queries.fa", "needs -out DIR");
  folder.write("bad", ">c\nKFVNK::KIV\n");
  expect_refusal("msa -db DB -query bad -out out", "has an empty chain");
}

TEST_F(Profiles, RanksBatchesAndThreadsChangeNoByte) {
  use(make_families(3, {12, 0, 30, 5}));
  const auto expected = answers("-device cpu -num_threads 1");
  EXPECT_THAT(expected.at("report"), HasSubstr("Results from round 2"));
  EXPECT_EQ(answers("-device cpu -batch_letters 1", 3), expected);
  EXPECT_EQ(answers("-device cpu -query_groups 2 -num_threads 2", 2), expected);
}

TEST_F(Profiles, TheGpuChangesNoByte) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  use(make_families(4, {600, 0, 300, 5}));
  const auto expected = answers("-device cpu");
  EXPECT_EQ(answers("-device gpu"), expected);
  EXPECT_EQ(answers("-device gpu -filter_kernel shared -score_kernel int32"), expected);
}

TEST_F(Profiles, ASearchThatFailedResumes) {
  use(make_families(5, std::vector<std::size_t>(9, 3)));
  const auto expected = answers("");
  fs::remove_all(folder / "out");
  fs::create_directories(folder / "out/9_q8.a3m");
  const std::string search =
      "msa -query queries.fa -db DB -out out -hits out/hits -checkpoint saved -batch_letters 1";
  EXPECT_THAT(run(search).err, HasSubstr("cannot create out/9_q8.a3m"));
  fs::remove(folder / "out/9_q8.a3m");
  EXPECT_THAT(run(search).err, HasSubstr("resuming"));
  const auto resumed = files_in("out");
  EXPECT_EQ(resumed.size(), 10);
  for (const auto& [name, text] : resumed) EXPECT_EQ(text, expected.at(name));
  expect_refusal(search + " -num_iterations 2", "-num_iterations was the default");
}

TEST_F(Profiles, LaterRoundsReachARelativeOfRelatives) {
  RandomSequences random(6);
  Sequence letters = random.make(150);
  Families families{.queries = {{"q", decode(letters)}}};
  for (int step = 1; step <= 5; ++step) {
    letters = random.mutate(letters, 45, 0);
    for (int twin = 0; twin < 3; ++twin)
      families.subjects.push_back({fmt::format("step{}", step), decode(random.mutate(letters, 15, 0))});
  }
  use(families);
  for (const char* command : {"psiblast -outfmt 6", "msa -out out -hits -"}) {
    const std::string search = fmt::format("{} -query queries.fa -db DB -evalue 1e-6", command);
    EXPECT_THAT(output_of(search + " -num_iterations 1"), AllOf(HasSubstr("step1"), Not(HasSubstr("step5"))));
    EXPECT_THAT(output_of(search + " -num_iterations 0"), HasSubstr("step5"));
  }
}

TEST_F(Profiles, MsaHasAsManyChanceHitsAsItsEvaluesSay) {
  RandomSequences random(7);
  std::string real;
  for (const Record& record : read_fasta(data_file("queries.fa"))) real += record.letters;
  const auto draw = [&](std::size_t length) {
    Record record{"unrelated", std::string(length, 'X')};
    for (char& letter : record.letters) letter = real[random.below(real.size())];
    return record;
  };
  Families unrelated;
  for (int count = 0; count < 20; ++count) unrelated.queries.push_back(draw(150));
  for (int count = 0; count < 1000; ++count) unrelated.subjects.push_back(draw(250));
  use(unrelated);
  EXPECT_THAT(lines_of(output_of("msa -query queries.fa -db DB -out out -hits - -evalue 2")).size(),
              AllOf(Gt(20 * 2 / 2), Lt(20 * 2 * 2)));
}

TEST_F(Profiles, MsaIsNotMisledByLowComplexity) {
  RandomSequences random(8);
  const auto around = [&] {
    return fmt::format("{}PSPPPPPPPPSPPPPSPPSPPPPSPPPPPPPSPPPPSPPPPS{}", decode(random.make(60)),
                       decode(random.make(60)));
  };
  const std::string query = around();
  use({.queries = {{"q", query}}, .subjects = {{"stranger", around()}, {"relative", query.substr(20)}}});
  EXPECT_THAT(output_of("msa -query queries.fa -db DB -out out -hits - -evalue 1e-3"),
              AllOf(HasSubstr("relative"), Not(HasSubstr("stranger"))));
}

class Alignments : public Profiles {
 protected:
  static constexpr std::string_view kOne = "MERNLRKERVGVVSSNKMDKTITVAVKWKEKHPIYGKFVN";
  static constexpr std::string_view kTwo = "MTHQTHAYHMVNPSPWPLTGALSALLMTSGLTMWFHFNSM";

  void SetUp() override {
    folder.write("a.fa",
                 ">ins OX=1\nGGMERNLRKERVGIVSSNKMDCCCKTVTVAVKWREKHPIYGKFVN\n"
                 ">twin OX=2\nMERNLRKERVGIVSSNKMDKTVTVAVKWREKH\n");
    folder.write("b.fa",
                 ">other OX=1\nHQTHAYHMVNPSPWPLTGSLLMTSGLVMWFHFNSM\n"
                 ">alone OX=3\nMTHQSHAYHLVNPSPWPLSGALTALLMTTGLTMWYHFNSM\n");
    output_of("makedb -in a.fa -dbtype prot -out A");
    output_of("makedb -in b.fa -dbtype prot -out B");
  }

  std::map<std::string, std::string> align(const std::string& queries, const std::string& flags = "") const {
    folder.write("queries.fa", queries);
    fs::remove_all(folder / "out");
    output_of(fmt::format("msa -query queries.fa -db 'A B' -out out -msa_evalue 1e-5 {}", flags));
    return files_in("out");
  }
};

TEST_F(Alignments, HaveTheRowsOfTheHitsWithoutNearCopies) {
  const std::string query = fmt::format(">q one\n{}\n", kOne);
  EXPECT_EQ(align(query).at("1_q.a3m"),
            query + ">ins/3-45 OX=1\nMERNLRKERVGIVSSNKMDcccKTVTVAVKWREKHPIYGKFVN\n");
  EXPECT_EQ(align(query, "-max_identity 100 -msa_format stockholm").at("1_q.sto"), R"(# STOCKHOLM 1.0

#=GS q DE one
#=GS ins/3-45 DE OX=1
#=GS twin/1-32 DE OX=2

q         MERNLRKERVGVVSSNKMD---KTITVAVKWKEKHPIYGKFVN
ins/3-45  MERNLRKERVGIVSSNKMDCCCKTVTVAVKWREKHPIYGKFVN
twin/1-32 MERNLRKERVGIVSSNKMD---KTVTVAVKWREKH--------
#=GC RF   xxxxxxxxxxxxxxxxxxx...xxxxxxxxxxxxxxxxxxxxx
//
)");
}

TEST_F(Alignments, PairChainsBySpecies) {
  const std::string complex = fmt::format(">c\n{0}:{1}:{0}\n", kOne, kTwo);
  const std::string ins = "MERNLRKERVGIVSSNKMDcccKTVTVAVKWREKHPIYGKFVN";
  const std::string other = "--HQTHAYHMVNPSPWPLTG---SLLMTSGLVMWFHFNSM";
  const std::string alone = "MTHQSHAYHLVNPSPWPLSGALTALLMTTGLTMWYHFNSM";
  EXPECT_EQ(align(complex).at("1_c.a3m"),
            fmt::format("#40,40\t2,1\n>101\t102\n{0}{1}\n>ins/3-45\tother/1-35\n{2}{3}\n"
                        ">101\n{0}{5}\n>ins/3-45 OX=1\n{2}{5}\n"
                        ">102\n{5}{1}\n>alone/1-40 OX=3\n{5}{4}\n>other/1-35 OX=1\n{5}{3}\n",
                        kOne, kTwo, ins, other, alone, std::string(40, '-')));
  EXPECT_EQ(align(complex, "-msa_format csv").at("1_c.2.csv"),
            fmt::format("key,sequence\n0,{}\n1,{}\n-1,{}\n", kTwo, other, alone));
  EXPECT_THAT(align(complex, "-pairing none").at("1_c.a3m"), Not(HasSubstr("\tother")));
}

TEST_F(Alignments, StayInTheirFolderWhateverTheNames) {
  EXPECT_THAT(align(fmt::format(">../up\n{0}\n>/tmp/a|b\n{0}\n>../up\nWWW\n>\n{0}\n", kOne)),
              ElementsAre(Key("1_.._up.a3m"), Key("2__tmp_a_b.a3m"), Key("3_.._up.a3m"), Key("4_.a3m")));
}

}  // namespace
}  // namespace shardblast::testing
