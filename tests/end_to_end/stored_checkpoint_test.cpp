// Checkpoints that earlier runs and releases stored, whole and damaged.
#include <nlohmann/json.hpp>

#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

class StoredCheckpoint : public ProgramTest {
 protected:
  nlohmann::json state() const {
    return nlohmann::json::parse(read_file(folder / "saved/shardblast-state.json"));
  }
  void store(const nlohmann::json& state) const { folder.write("saved/shardblast-state.json", state.dump()); }

  /// Format 1 had the same fields but for these.
  void store_as_format1(nlohmann::json state, std::size_t next_query) const {
    state.erase("state_checksum");
    state.erase("begun_in_format");
    state["format"] = 1;
    state["next_query"] = next_query;
    store(state);
  }

  void expect_damaged(const std::string& arguments) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 1) << state();
    EXPECT_THAT(outcome.err, HasSubstr("is damaged"));
  }
};

TEST_F(StoredCheckpoint, OfEveryFormatResumes) {
  for (const std::string format : {"format1", "format2"}) {
    fs::remove_all(folder / "saved");
    fs::copy(data_file(format) / "checkpoint", folder / "saved");
    std::string stored = read_file(folder / "saved/shardblast-hits");
    stored.erase(stored.rfind('\n') + 1);  // it ends in a torn write
    const std::vector<Record> queries = read_fasta(data_file("queries.fa"));
    folder.write("rest.fa", to_fasta({queries.begin() + 2, queries.end()}));
    const std::string search = fmt::format("blastp -db '{}' -outfmt 6 -max_target_seqs 5 -query ",
                                           data_file("format1/proteins").string());
    const Outcome outcome =
        run(fmt::format("{} '{}' -checkpoint saved", search, data_file("queries.fa").string()));
    EXPECT_THAT(outcome.err, HasSubstr("resuming from the checkpoint saved after query 2"));
    EXPECT_EQ(outcome.err.find("an earlier release") != std::string::npos, format == "format1");
    stored += output_of(search + "rest.fa");
    EXPECT_EQ(outcome.out, stored);
  }
}

TEST_F(StoredCheckpoint, NoFieldChangesUnnoticed) {
  use_stored_proteins();
  const std::string search = "blastp -query peptides.fa -db DB -outfmt 6 -checkpoint saved";
  output_of(search);
  const nlohmann::json whole = state();
  for (const auto& [name, value] : whole.items()) {
    nlohmann::json changed = whole;
    if (value.is_number()) changed[name] = value.get<std::uint64_t>() - 1;
    if (value.is_object()) changed[name]["-evalue"] = "1";
    store(changed);
    expect_damaged(search);
  }
}

TEST_F(StoredCheckpoint, Format1sCountIsCheckedAgainstItsText) {
  const std::vector<Record> genes = read_fasta(data_file("dna_subjects.fa"));
  const auto piece = [&](std::size_t at) { return genes.front().letters.substr(100 * at, 100); };
  folder.write(
      "q.fa",
      to_fasta({{"same one", piece(0)}, {"other", piece(1)}, {"same", piece(2)}, {"last", piece(3)}}));
  for (const char* outfmt : {"0", "5", "6", "7", "10 score qacc", "15", "17", "17 SR"}) {
    SCOPED_TRACE(outfmt);
    const std::string search =
        fmt::format("blastn -query q.fa -subject q.fa -outfmt '{}' -checkpoint saved", outfmt);
    const auto start_afresh = [&](const std::string& flags) {
      fs::remove_all(folder / "saved");
      return output_of(search + flags);
    };
    const std::string whole = start_afresh("");
    const nlohmann::json finished = state();
    store_as_format1(finished, 3);
    expect_damaged(search);
    store_as_format1(finished, 4);
    EXPECT_EQ(output_of(search), whole);

    start_afresh(" -query_part 1/2");
    nlohmann::json half = state();
    half.at("search").erase("-query_part");
    store_as_format1(half, 4);
    EXPECT_EQ(output_of(search), whole);
  }
}

TEST_F(StoredCheckpoint, OfFormat1GoesOnWithTheDefaultsOfItsRelease) {
  const std::string search =
      fmt::format("blastn -task blastn-short -searchsp 10000000 -query '{}' -subject '{}' -outfmt 6",
                  data_file("primers.fa").string(), data_file("dna_subjects.fa").string());
  const std::string earlier = output_of(search + " -evalue 10 -dust '20 64 1'");
  ASSERT_NE(earlier, output_of(search));
  output_of(search + " -evalue 10 -dust '20 64 1' -checkpoint saved -query_part 1/2");
  nlohmann::json half = state();
  half.at("search").erase("-query_part");
  store_as_format1(half, half.at("next_query"));
  EXPECT_EQ(output_of(search + " -checkpoint saved", 2), earlier);
  EXPECT_EQ(output_of(search + " -checkpoint saved"), earlier);
}

}  // namespace
}  // namespace shardblast::testing
