// The part of a database that -taxids, -seqidlist and their kin leave.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace shardblast {

class Database;
struct Header;
struct RecordFilter;

/// What a filter keeps of one chunk.
struct ChunkSelection {
  std::uint64_t chunk = 0;
  std::uint64_t letters = 0;
  std::vector<std::uint8_t> bits;  ///< one for each record
};

/// Filters one of `shares` shares of the chunks.
std::vector<ChunkSelection> filter_chunks(const Database& database, const RecordFilter& filter,
                                          std::size_t share, std::size_t shares);

class Selection {
 public:
  /// All of a database of this size.
  explicit Selection(std::uint64_t records = 0, std::uint64_t letters = 0)
      : records_(records), letters_(letters) {}
  /// From all shares of filter_chunks().
  Selection(const Database& database, std::shared_ptr<const RecordFilter> filter,
            std::span<const ChunkSelection> chunks);

  [[nodiscard]] bool contains(std::uint64_t ordinal) const { return !filter_ || kept_[ordinal]; }
  /// A record is kept for any of its headers, and reported under those.
  [[nodiscard]] bool shows(const Header& header) const;
  /// Null for a whole database.
  [[nodiscard]] const RecordFilter* filter() const { return filter_.get(); }
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// The size for statistics, which need one above 0: an empty selection has the whole database's.
  [[nodiscard]] std::uint64_t records() const { return records_; }
  [[nodiscard]] std::uint64_t letters() const { return letters_; }

 private:
  std::shared_ptr<const RecordFilter> filter_;
  std::vector<bool> kept_;
  std::uint64_t records_ = 0;
  std::uint64_t letters_ = 0;
  bool is_empty_ = false;
};

}  // namespace shardblast
