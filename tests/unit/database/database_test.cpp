#include "database/database.hpp"

#include <algorithm>

#include "database/hdf5/format.hpp"
#include "database/hdf5/writer.hpp"
#include "database/letters.hpp"
#include "sequence/alphabet.hpp"
#include "shard/plan.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Lengths lie around the size of a checksum's block, so that reads start and end everywhere in one.
std::vector<Record> make_records(std::uint64_t seed) {
  RandomSequences random(seed, kProteinLetters);
  std::vector<Record> records;
  for (const std::size_t length : {4096, 1, 4095, 4097, 300, 8192, 20'000, 2, 700, 700, 9000, 5})
    records.push_back({"id" + std::to_string(records.size()) + " a title", decode(random.make(length))});
  records[1].title = "";
  return records;
}

std::vector<Record> read_whole(const fs::path& name) {
  const Database database(name);
  const auto symbols = database.index().molecule == Molecule::kProtein ? kProteinSymbols : kBaseSymbols;
  std::vector<Record> records;
  records.reserve(database.index().records());
  for (std::uint64_t ordinal = 0; ordinal < database.index().records(); ++ordinal)
    records.push_back(
        {database.title(ordinal), decode(read_letters(database, database.span_of(ordinal)), symbols)});
  return records;
}

class DatabaseFiles : public ::testing::Test {
 protected:
  StoredIndex build(const std::vector<Record>& content, BuildOptions options = {}) const {
    const Scratch input;
    options.inputs = {input.write("input.fa", to_fasta(content))};
    options.database = name;
    return build_database(options);
  }

  /// The index, and a data file that is not the first.
  std::vector<fs::path> build_in_files() const {
    const auto files = stored_files({name}, build(records, {.chunk_letters = 5000, .file_bytes = 10'000}));
    return {files.at(0), files.at(2)};
  }

  Scratch folder;
  fs::path name = folder / "DB";
  std::vector<Record> records = make_records(1);
};

TEST_F(DatabaseFiles, GiveBackEveryRecordAtAnyChunkSize) {
  for (const std::uint64_t chunk_letters : {1, 4096, 10'000, 1'000'000}) {
    build(records, {.title = "A title", .chunk_letters = chunk_letters});
    EXPECT_TRUE(read_whole(name) == records) << chunk_letters;
    const StoredIndex index = read_index({name});
    EXPECT_EQ(index.title, "A title");
    EXPECT_EQ(index.letters(), 51'188);
    EXPECT_EQ(index.longest, 20'000);
  }
}

TEST_F(DatabaseFiles, GiveBackEveryIupacCodeAtAnyChunkSize) {
  RandomDna random(1);
  const std::vector<Record> dna{{"codes", repeat(std::string(kBaseSymbols), 4)},
                                {"one", "N"},
                                {"run", std::string(70, 'N') + random.make(3) + "RRRRR"},
                                {"plain", random.make(101)},
                                {"blurred", random.blur(random.make(97), 20)}};
  for (const std::uint64_t chunk_letters : {1, 3, 7, 60, 61, 10'000}) {
    const StoredIndex index = build(dna, {.molecule = Molecule::kNucleotide, .chunk_letters = chunk_letters});
    EXPECT_EQ(read_whole(name), dna) << chunk_letters;
    EXPECT_EQ(index.longest, 101);
  }
}

TEST_F(DatabaseFiles, GiveBackAnyRangeAmongThousandsOfAmbiguities) {
  RandomDna random(1);
  const std::string bases = random.blur(random.make(40'000), 8000);
  build({{"a", bases}}, {.molecule = Molecule::kNucleotide, .chunk_letters = 17'001});
  const Database database(name);
  for (std::uint64_t first = 0; first < bases.size(); first += 331) {
    const std::string expected = bases.substr(first, first % 2999 + 1);
    EXPECT_TRUE(decode(read_letters(database, {first, expected.size()}), kBaseSymbols) == expected) << first;
  }
}

TEST_F(DatabaseFiles, SpreadEvenASmallDatabaseOverChunks) { EXPECT_GT(build(records).chunks.size(), 1); }

TEST_F(DatabaseFiles, MaySpanDataFilesWithoutChangingTheChecksum) {
  const std::uint64_t checksum = build(records, {.chunk_letters = 5000}).checksum();
  build_in_files();
  const StoredIndex index = read_index({name});
  EXPECT_GT(stored_files({name}, index).size(), 3);
  EXPECT_EQ(index.checksum(), checksum);
  EXPECT_TRUE(read_whole(name) == records);
}

TEST_F(DatabaseFiles, HaveAChecksumThatFollowsLettersAndTitles) {
  const std::uint64_t original = build(records).checksum();
  records.back().title += '!';
  const std::uint64_t retitled = build(records).checksum();
  EXPECT_NE(retitled, original);
  std::ranges::reverse(records.front().letters);
  EXPECT_NE(build(records).checksum(), retitled);
}

TEST_F(DatabaseFiles, SkipEmptyRecordsWithAWarning) {
  std::vector<std::string> warnings;
  build({{"a", "MK"}, {"hollow one", ""}, {"c", "W"}},
        {.notify = [&](std::string_view warning) { warnings.emplace_back(warning); }});
  EXPECT_THAT(read_whole(name), ElementsAre(Record{"a", "MK"}, Record{"c", "W"}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("line 3: skipped the empty record 'hollow'")));
}

TEST_F(DatabaseFiles, ReplaceAnOldDatabaseWithoutDisturbingItsReaders) {
  build_in_files();
  const Database old(name);
  for (int round = 0; round < 2; ++round) {  // the second time, the data file's name is already taken
    build(make_records(2));
    EXPECT_TRUE(read_whole(name) == make_records(2));
    EXPECT_EQ(folder.contents().size(), 2);
  }
  EXPECT_EQ(decode(read_letters(old, old.span_of(11))), records[11].letters);
}

TEST_F(DatabaseFiles, SurviveAFailedReplacement) {
  build_in_files();
  const auto before = folder.contents();
  std::vector<Record> bad = make_records(2);
  bad.back().letters += '>';
  EXPECT_THAT([&] { build(bad, {.chunk_letters = 1, .file_bytes = 1}); },
              fails_with(Fault::kInput, "line 24"));
  EXPECT_EQ(folder.contents(), before);
}

TEST_F(DatabaseFiles, AreNamedWhenDamaged) {
  const Sequence letters = encode(records[6].letters.substr(10'000, 20));
  for (const std::string& bytes : {std::string(letters.begin(), letters.end()), records[6].title}) {
    const fs::path file = stored_files({name}, build(records)).at(1);
    damage(file, bytes);
    EXPECT_THAT([&] { read_whole(name); }, fails_with(Fault::kDatabase, file, "fails its checksum"));
  }
  const std::uint64_t checksum = build(records).chunks.at(0).checksum;
  damage(index_path({name}), {reinterpret_cast<const char*>(&checksum), sizeof checksum});
  EXPECT_THAT([&] { read_whole(name); },
              fails_with(Fault::kDatabase, index_path({name}), "fails its checksum"));
}

TEST_F(DatabaseFiles, AreNamedWhenTruncated) {
  for (const int which : {0, 1}) {
    const fs::path file = build_in_files().at(which);
    for (const std::uintmax_t size : {fs::file_size(file) - 1, std::uintmax_t{0}}) {
      fs::resize_file(file, size);
      EXPECT_THAT([&] { const Database opened(name); }, fails_with(Fault::kDatabase, file, "truncated"));
    }
  }
}

TEST_F(DatabaseFiles, AreNamedWhenMissing) {
  for (const int which : {0, 1}) {
    const fs::path file = build_in_files().at(which);
    fs::remove(file);
    EXPECT_THAT([&] { const Database opened(name); }, fails_with(Fault::kDatabase, which == 0 ? name : file));
  }
}

TEST_F(DatabaseFiles, AreNamedWhenOfANewerFormat) {
  for (const int which : {0, 1}) {
    const fs::path file = build_in_files().at(which);
    Hdf5File newer = Hdf5File::create(file, file);
    newer.set_number("shardblast_format", kNewestFormat + 1);
    newer.close();
    EXPECT_THAT([&] { const Database opened(name); },
                fails_with(Fault::kDatabase, file, "upgrade shardblast"));
  }
}

TEST_F(DatabaseFiles, AreNamedWhenMixedUp) {
  const fs::path second = build_in_files().at(1);
  write_file(second, read_file(Database(name).files().at(1)));
  EXPECT_THAT([&] { const Database opened(name); }, fails_with(Fault::kDatabase, second, "another database"));
}

TEST(StoredDatabase, OfFormatVersion1OpensWhole) {
  const fs::path name = data_file("format1/proteins");
  EXPECT_EQ(read_whole(name), read_fasta(data_file("subjects.fa")));
  const StoredIndex index = read_index({name});
  EXPECT_EQ(index.molecule, Molecule::kProtein);
  EXPECT_EQ(index.title, "Test subjects");
  EXPECT_EQ(index.chunks.size(), 2);
}

TEST(StoredDatabase, OfDnaInFormatVersion1OpensWhole) {
  const fs::path name = data_file("format1/dna");
  EXPECT_EQ(read_whole(name), read_fasta(data_file("dna_subjects.fa")));
  const StoredIndex index = read_index({name});
  EXPECT_EQ(index.molecule, Molecule::kNucleotide);
  EXPECT_EQ(index.title, "Test DNA");
  EXPECT_EQ(index.chunks.size(), 3);
}

TEST_F(DatabaseFiles, ShardSoThatEachRecordHasOneOwnerAndLoadsAreEven) {
  for (const std::uint64_t chunk_letters : {300, 1'000'000}) {
    const StoredIndex index = build(records, {.chunk_letters = chunk_letters});
    const Database database(name);
    for (const std::size_t shards : {1, 2, 3, 7, 500}) {
      std::vector<int> owners(records.size());
      std::vector<std::uint64_t> loads(shards);
      for (std::size_t shard = 0; shard < shards; ++shard) {
        for (const Piece& piece : plan_shard(database, shard, shards)) {
          EXPECT_EQ(piece.first_letter, database.span_of(piece.first_record).first_letter);
          for (std::uint64_t at = 0; at < piece.records; ++at) ++owners.at(piece.first_record + at);
          loads[shard] += piece.letters;
        }
      }
      EXPECT_THAT(owners, ::testing::Each(1)) << shards;
      EXPECT_LE(std::ranges::max(loads), index.letters() / shards * 11 / 10 + 2 * index.longest) << shards;
    }
  }
}

}  // namespace
}  // namespace shardblast::testing
