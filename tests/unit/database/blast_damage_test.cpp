// BLAST+'s files have no checksums, so their readers meet any bytes. SHARDBLAST_FUZZ_ROUNDS makes this a long
// run.
#include <sqlite3.h>

#include "database/blast/taxdb.hpp"
#include "database/blast/writer.hpp"
#include "database/letters.hpp"
#include "database/sieve.hpp"
#include "support/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

void make_database(const Scratch& folder, Molecule molecule, std::uint32_t version) {
  const Scratch inputs;
  const fs::path fasta = inputs.write("in.fa",
                                      ">a one\nACGTRYNNACGGGT\n>gi|5|ref|NC_000913.3| two\1gi|7|gb|U00096.3| "
                                      "too\nACGTNNNNNNNNNNNNNNNNNNNNA\n>gnl|db|c\nTTGCA\n>pdb|1ABC|A\nGG\n");
  const auto give_taxa = [](Description& record) {
    record.taxa.assign(split(record.title, "\1").size(), 562);
  };
  blast::write_database(*records_of({.paths = {fasta}, .molecule = molecule, .describe = give_taxa}),
                        {.name = {folder / "volume", molecule},
                         .title = "T",
                         .blastdb_version = version,
                         .parse_seqids = true,
                         .mask_data = {{{.id = 40, .name = "repeat"}, {{"a", {{2, 5}, {7, 9}}}}}}});
  folder.write(molecule == Molecule::kProtein ? "DB.pal" : "DB.nal",
               "TITLE All\nDBLIST volume\nFIRST_OID 1\nLAST_OID 4\n");
}

/// Takes every way into the files, and returns the letters that it met.
std::uint64_t read_all(const fs::path& name, Molecule molecule) {
  const Database database(name, molecule, [](std::string_view) {},
                          {.mask = SubjectMask{"40", MaskEffect::kHard}});
  database.verify();
  Sieve(database, 0, 1).pass_taxa({.taxa = std::vector<TaxonId>{562}});
  const KeySet keys({"7", "U00096", "a", "db:c"});
  std::uint64_t letters = 0;
  for (std::size_t chunk = 0; chunk < database.index().chunks.size(); ++chunk) {
    for_each_named(database, chunk, keys, [](const RecordHeaders&) {});
    for_each_record(database, chunk, DescriptionParts::kAll, [&](const RecordHeaders& record) {
      letters += read_letters(database, {record.first_letter, record.length}).size();
      static_cast<void>(database.masks_of(record.ordinal));
    });
  }
  if (molecule == Molecule::kNucleotide) {
    std::vector<std::uint8_t> packed(16);
    read_packed_bases(database, 0, packed);
  }
  return letters;
}

std::string damaged(std::string bytes, RandomSequences& random) {
  if (bytes.empty() || random.below(8) == 0) return bytes.substr(0, random.below(bytes.size() + 1));
  for (std::size_t changes = random.between(1, 3); changes > 0; --changes) {
    // LMDB's pages are mostly empty.
    const std::size_t at =
        std::min(bytes.find_first_not_of('\0', random.below(bytes.size())), bytes.size() - 1);
    bytes[at - std::min(at, random.below(4))] =
        static_cast<char>(random.below(2) == 0 ? random.below(256) : 0xff * random.below(2));
  }
  return bytes;
}

TEST(BlastDamage, IsReadOrRefusedByName) {
  const int rounds = std::stoi(environment_or("SHARDBLAST_FUZZ_ROUNDS", "40"));
  RandomSequences random(16);
  for (const auto& [molecule, version] : {std::pair(Molecule::kProtein, 4U), {Molecule::kNucleotide, 5U}}) {
    const Scratch folder;
    make_database(folder, molecule, version);
    ASSERT_EQ(read_all(folder / "DB", molecule), 46);
    int refusals = 0;
    for (const auto& file : folder.contents()) {
      const std::string whole = read_file(folder / file.first);
      for (int round = 0; round < rounds; ++round) {
        folder.write(file.first, damaged(whole, random));
        try {
          read_all(folder / "DB", molecule);
        } catch (const Error& error) {
          ++refusals;
          EXPECT_THAT(error.what(), ::testing::HasSubstr(folder.path().string())) << file.first;
        }
      }
      folder.write(file.first, whole);
    }
    EXPECT_GT(refusals, rounds);
  }
}

TEST(BlastTaxonomy, SqliteGivesDescendants) {
  const Scratch folder;
  sqlite3* tree = nullptr;
  ASSERT_EQ(sqlite3_open((folder / "tree").c_str(), &tree), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(tree,
                         "CREATE TABLE TaxidInfo(taxid, parent); INSERT INTO TaxidInfo VALUES "
                         "(1,1),(2,1),(561,2),(562,561),(9606,1)",
                         nullptr, nullptr, nullptr),
            SQLITE_OK);
  ASSERT_EQ(sqlite3_close(tree), SQLITE_OK);
  EXPECT_THAT(blast::descendants_in_sqlite(folder / "tree", {2}),
              ::testing::UnorderedElementsAre(2, 561, 562));
  folder.write("tree", std::string(2000, 'x'));
  EXPECT_THAT([&] { blast::descendants_in_sqlite(folder / "tree", {2}); },
              fails_with(Fault::kDatabase, "tree is damaged"));
}

}  // namespace
}  // namespace shardblast::testing
