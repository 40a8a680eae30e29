#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "database/hdf5/chunk_arrays.hpp"
#include "database/hdf5/run_table.hpp"

namespace shardblast {

/// Reads DNA, for Volume's calls of the same names. What is stored under an ambiguity code is never used.
class StoredBases {
 public:
  /// Both must outlive it.
  StoredBases(const Index& index, const ChunkArrays& arrays);

  [[nodiscard]] const RunTable& ambiguities() const { return ambiguities_; }
  void read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const;
  void read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed, std::uint64_t to) const;
  void prepare(std::size_t chunk) const;

 private:
  [[nodiscard]] std::vector<std::uint8_t> bytes_around(std::size_t chunk, RecordSpan span) const;
  void put_stand_ins(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                     std::uint64_t to) const;
  // Here letters count from the database's start.
  [[nodiscard]] const std::vector<std::uint64_t>& bound_marks(std::size_t chunk) const;
  [[nodiscard]] std::vector<std::uint64_t> bounds_around(std::size_t chunk, std::uint64_t letter) const;
  [[nodiscard]] std::uint64_t count_ambiguous(std::uint64_t begin, std::uint64_t end) const;

  const Index& index_;
  const ChunkArrays& arrays_;
  RunTable ambiguities_;
  std::vector<Lazy<std::vector<std::uint64_t>>> bound_marks_;
};

}  // namespace shardblast
