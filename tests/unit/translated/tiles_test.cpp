#include "translated/tiles.hpp"

#include <gtest/gtest.h>

#include <map>
#include <tuple>

#include "database/hdf5/writer.hpp"
#include "kernels/common/host_slab.hpp"
#include "shard/shard.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

/// The residues of each tile, by ordinal, frame and first residue.
using Tiles = std::map<std::tuple<std::uint64_t, int, std::uint64_t>, Sequence>;

Tiles tiles_of(const Database& database, std::size_t shards, std::uint64_t part_letters) {
  kernels::CodonTable code{};
  std::ranges::copy(GeneticCode(1).plain_codons(), std::begin(code.residues));
  const auto backend = kernels::make_cpu_backend();
  kernels::HostSlab proteins;
  Tiles tiles;
  for (std::size_t number = 0; number < shards; ++number) {
    Shard shard(database, plan_memory(database, plan_shard(database, number, shards), {.host = 1 << 28}),
                std::nullopt);
    shard.for_each_slab(*backend, [&](const LoadedSlab& slab) {
      SubjectTiles::for_each_part(
          slab, Selection(database.index()), part_letters, [&](const SubjectTiles& part) {
            backend->translate(part.translation(code), *slab.content, proteins);
            for (std::uint32_t at = 0; at < part.size(); ++at) {
              const SubjectTile tile = part[at];
              EXPECT_EQ(tile.range.end - tile.range.begin, proteins[at].size());
              EXPECT_EQ(tile.record_length, database.span_of(tile.ordinal).length);
              EXPECT_TRUE(tiles
                              .try_emplace({tile.ordinal, tile.range.frame, tile.range.begin},
                                           proteins[at].begin(), proteins[at].end())
                              .second);
            }
          });
    });
  }
  return tiles;
}

TEST(SubjectTiles, CoverEveryFrameWithOverlapsHoweverTheDatabaseIsCut) {
  RandomDna random(1);
  std::vector<Record> records;
  for (const std::size_t length :
       {1, 2, 3, 4, 5, 100, 2880, 3071, 3072, 3074, 3075, 3076, 3077, 20'000, 5953, 7})
    records.push_back({"r" + std::to_string(records.size()), random.make(length)});
  const Scratch folder;
  const auto build = [&](const char* name, std::uint64_t chunk_letters) {
    build_database({.inputs = {folder.write("in.fa", to_fasta(records))},
                    .database = folder / name,
                    .molecule = Molecule::kNucleotide,
                    .chunk_letters = chunk_letters});
    return folder / name;
  };
  const Tiles tiles = tiles_of(Database(build("whole", 1 << 20)), 1, 1 << 20);
  EXPECT_EQ(tiles_of(Database(build("cut", 1024)), 3, 5000), tiles);
  EXPECT_EQ(tiles_of(Database(folder / "whole"), 7, 1), tiles);

  for (std::uint64_t ordinal = 0; ordinal < records.size(); ++ordinal) {
    for (const int frame : kFrames) {
      const Sequence whole = GeneticCode(1).translate(encode(records[ordinal].letters, kBaseSymbols), frame);
      std::uint64_t covered = 0;
      for (auto tile = tiles.lower_bound({ordinal, frame, 0});
           tile != tiles.lower_bound({ordinal, frame + 1, 0}); ++tile) {
        const std::uint64_t begin = std::get<2>(tile->first);
        EXPECT_EQ(begin + (covered == 0 ? 0 : kernels::kWindowOverlap), covered);
        covered = begin + tile->second.size();
        ASSERT_LE(covered, whole.size());
        EXPECT_TRUE(std::ranges::equal(tile->second, Letters(whole).subspan(begin, tile->second.size())));
      }
      EXPECT_EQ(covered, whole.size()) << "record " << ordinal << ", frame " << frame;
    }
  }
}

}  // namespace
}  // namespace shardblast::testing
