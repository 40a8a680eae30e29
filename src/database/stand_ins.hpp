#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/alphabet.hpp"

namespace shardblast {

/// The plain bases that seeds see under a record's ambiguity codes. They are those that BLAST+ sees: one draw
/// for each ambiguous letter in turn, from the sequence x[n] = x[n - 33] + x[n - 13] that the record's length
/// starts.
class StandIns {
 public:
  /// Starts after the record's first `passed` ambiguous letters, in time that grows with their logarithm.
  StandIns(std::uint64_t record_length, std::uint64_t passed);

  /// Replaces `count` packed bases with those for the next letters, which all have this code.
  void fill(Letter code, std::span<std::uint8_t> packed, std::uint64_t first, std::uint64_t count);

  static constexpr std::size_t kTerms = 33;
  using Terms = std::array<std::uint32_t, kTerms>;

 private:
  Terms terms_{};
  std::size_t next_ = 0;
};

}  // namespace shardblast
