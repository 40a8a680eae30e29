#pragma once

#include <array>
#include <optional>

#include "database/blast/index_file.hpp"
#include "database/blast/isam.hpp"
#include "database/blast/new_files.hpp"
#include "database/blast/stored_record.hpp"
#include "database/blast/writer.hpp"

namespace shardblast::blast {

/// The files that each volume has of its own.
class VolumeWriter {
 public:
  /// The arguments must outlive it.
  VolumeWriter(const WriteOptions& options, NewFiles& files, std::uint32_t number, const std::string& date);

  [[nodiscard]] const IndexHeader& header() const { return header_; }
  /// False if the volume is full. An empty one takes any record.
  bool add(const StoredRecord& record);
  void finish();

 private:
  void add_keys(const Deflines& deflines);
  void write_isam(char letter, SortedPairs& pairs, bool are_numbers);

  const WriteOptions& options_;
  NewFiles& files_;
  IndexHeader header_;
  BufferedFile headers_;
  BufferedFile sequences_;
  std::array<std::string, 3> offsets_;  ///< as Offsets
  SortedPairs gis_;
  std::uint64_t largest_gi_ = 0;
  std::string first_gis_;
  SortedPairs hashes_;
  SortedPairs ids_;
  std::vector<BufferedFile> masks_;  ///< in both orders of bytes
  std::vector<std::uint32_t> mask_ends_;
};

}  // namespace shardblast::blast
