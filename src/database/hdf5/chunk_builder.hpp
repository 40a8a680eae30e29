// Cuts a stream of sequences into chunks.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/base_packing.hpp"
#include "database/hdf5/format.hpp"
#include "database/hdf5/writer.hpp"
#include "database/records.hpp"

namespace shardblast {

inline constexpr std::uint64_t kFullChunkLetters = std::uint64_t{1} << 25;
/// These bound the memory of a chunk of very short sequences.
inline constexpr std::uint64_t kMostTitleBytes = std::uint64_t{32} << 20;
inline constexpr std::uint64_t kMostChunkRecords = std::uint64_t{1} << 20;

struct ChunkData {
  Chunk entry;
  std::vector<Letter> letters;  ///< DNA is packed when the chunk is sealed
  std::vector<StoredRun> ambiguities;
  std::vector<StoredRun> masks;
  std::vector<std::uint64_t> record_bounds;
  std::string titles;
  std::vector<std::uint64_t> title_bounds{0};
  std::vector<TaxonId> taxa;
  std::vector<std::uint64_t> taxon_bounds{0};
  std::vector<LeafTaxon> leaves;
  std::vector<std::uint64_t> leaf_bounds{0};
  std::vector<std::uint64_t> keys;
  std::array<std::vector<std::uint64_t>, kChunkArrays.size()> checksums;

  [[nodiscard]] std::span<const std::byte> bytes(ChunkArray array) const;
  /// Completes the entry and the checksums. This is the part that runs in parallel.
  void seal(const BuildOptions& options);
};

class ChunkBuilder {
 public:
  /// The chunks follow those of `before`. The options must outlive the builder.
  ChunkBuilder(const BuildOptions& options, const Index& before);

  /// Null at the end of the input.
  std::unique_ptr<ChunkData> next();
  [[nodiscard]] std::uint64_t longest() const { return longest_; }

 private:
  [[nodiscard]] std::uint64_t target_letters() const;
  void read_into(ChunkData& chunk, std::uint64_t target);
  void end_record(ChunkData& chunk);

  const BuildOptions& options_;
  bool parses_seqids_;
  std::unique_ptr<Records> records_;
  std::uint64_t letters_;
  std::uint64_t record_start_;
  bool in_record_ = false;
  Description description_;
  std::uint64_t longest_ = 0;
};

}  // namespace shardblast
