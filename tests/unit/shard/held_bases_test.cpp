#include "shard/held_bases.hpp"

#include "database/hdf5/writer.hpp"
#include "database/letters.hpp"
#include "sequence/alphabet.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

class HeldBasesOfAShard : public ::testing::Test {
 protected:
  void SetUp() override {
    std::vector<Record> records;
    // Some end where a chunk does.
    for (const std::size_t length : {700, 1, 4099, 200, 30'000, 4700, 300, 9995, 5}) {
      std::string bases = decode(random.make(length), kBaseSymbols);
      if (length > 100) bases.replace(random.below(length - 9), 9, "NNNNRYACN");
      records.push_back({"id" + std::to_string(records.size()), bases});
    }
    const StoredIndex index = build_database({.inputs = {folder.write("input.fa", to_fasta(records))},
                                              .database = folder / "DB",
                                              .molecule = Molecule::kNucleotide,
                                              .chunk_letters = 5000});
    data_file = stored_files({folder / "DB"}, index).at(1);
    database = std::make_unique<Database>(folder / "DB");
  }

  std::unique_ptr<Shard> load(std::size_t number, std::size_t shards) {
    auto shard = std::make_unique<Shard>(
        *database, plan_memory(*database, plan_shard(*database, number, shards), {.host = 1 << 28}),
        std::nullopt);
    shard->for_each_slab(*backend, [](const LoadedSlab&) {});
    return shard;
  }

  RandomSequences random{1, 4};
  Scratch folder;
  fs::path data_file;
  std::unique_ptr<Database> database;
  std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend();
};

TEST_F(HeldBasesOfAShard, AreThoseOfTheDatabaseWhereverTheyLie) {
  for (std::size_t number = 0; number < 3; ++number) {
    const auto shard = load(number, 3);
    const HeldBases bases(*database, *shard, number == 2 ? 0 : 1 << 20);
    for (std::uint64_t ordinal = 0; ordinal < database->index().records(); ++ordinal)
      ASSERT_EQ(bases.span_of(ordinal), database->span_of(ordinal));
    for (int trial = 0; trial < 300; ++trial) {
      const RecordSpan span{random.below(database->index().letters() - 2000), random.between(1, 2000)};
      ASSERT_EQ(bases.read(span), read_letters(*database, span));
    }
  }
}

TEST_F(HeldBasesOfAShard, NeedTheFilesOnlyOnce) {
  const auto shard = load(0, 1);
  const HeldBases bases(*database, *shard, 1 << 20);
  const RecordSpan span = database->span_of(0);
  const std::vector<Letter> expected = read_letters(*database, span);
  static_cast<void>(bases.read({0, 1}));
  fs::resize_file(data_file, 0);
  ASSERT_THROW(read_letters(*database, span), Error);
  EXPECT_EQ(bases.read(bases.span_of(0)), expected);
}

}  // namespace
}  // namespace shardblast::testing
