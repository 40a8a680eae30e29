// A scan's queries side by side, with their scores in bytes, as a device takes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/protein_scan/contract.hpp"

namespace shardblast::kernels {

struct alignas(16) ByteRow {
  std::int8_t scores[kMatrixSize];
};

/// Pointers to joined profiles, on the host or on a device.
struct JoinedRows {
  const Letter* letters;
  const ByteRow* rows;
  bool by_position;

  SHARDBLAST_HOST_DEVICE const ByteRow& operator[](std::uint32_t position) const {
    return rows[by_position ? position : letters[position]];
  }
};

/// Each kernel stores scores in its own way.
using RowEncoding = std::function<ByteRow(const ScoreRow&)>;
/// Adds so much to the score of each letter.
RowEncoding shifted_by(int added);

/// Sequences that share a matrix take a byte for each position. Otherwise each position gets its row too.
class JoinedProfiles {
 public:
  JoinedProfiles(std::span<const ScanQuery> queries, RowEncoding encode);

  /// New positions hold kPadding, and a row of zeros.
  void grow_to(std::size_t size);
  /// Takes one of the queries or a part of it, and grows if it must.
  void place(const Profile& profile, std::size_t first);

  [[nodiscard]] std::size_t size() const { return letters_.size(); }
  [[nodiscard]] Letters letters() const { return letters_; }
  [[nodiscard]] std::span<const ByteRow> rows() const { return rows_; }
  [[nodiscard]] JoinedRows view() const { return {letters_.data(), rows_.data(), by_position_}; }

 private:
  RowEncoding encode_;
  bool by_position_;
  std::vector<Letter> letters_;
  std::vector<ByteRow> rows_;
};

}  // namespace shardblast::kernels
