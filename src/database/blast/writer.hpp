// Writes a BLAST+ database.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "database/blast/file_names.hpp"
#include "database/blast/mask_data.hpp"
#include "database/records.hpp"

namespace shardblast::blast {

/// Members are named for makeblastdb's flags.
struct WriteOptions {
  Name name;
  std::string title;
  std::uint32_t blastdb_version = 5;
  bool parse_seqids = false;
  bool hash_index = false;
  std::uint64_t max_file_sz = 3'000'000'000;
  std::vector<MaskData> mask_data;
  Notify notify = [](std::string_view) {};
};

/// Offsets have 32 bits.
inline constexpr std::uint64_t kLargestFile = 4'000'000'000;

struct Written {
  std::uint64_t records = 0;
  bool replaced_one = false;
};

/// A database of the same name and molecule stays whole until the new one is complete. Waits for any other
/// build of that name.
Written write_database(Records& records, const WriteOptions& options);

}  // namespace shardblast::blast
