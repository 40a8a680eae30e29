// A volume's index: its counts, and where each record lies in the other two files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "database/blast/file_names.hpp"
#include "support/held_file.hpp"

namespace shardblast::blast {

/// In the order of the file. Only DNA has the last.
enum class Offsets { kHeaders, kSequences, kAmbiguities };

struct IndexHeader {
  std::uint32_t version = 0;
  std::uint32_t volume = 0;  ///< this and the next are version 5's
  std::string lookup_file;
  std::string title;
  std::string date;
  std::uint64_t records = 0;
  std::uint64_t letters = 0;
  std::uint64_t longest = 0;

  [[nodiscard]] std::string bytes(Molecule molecule) const;
};

class IndexFile {
 public:
  explicit IndexFile(const Name& name);

  [[nodiscard]] const IndexHeader& header() const { return header_; }
  [[nodiscard]] const HeldFile& file() const { return file_; }
  /// There is one more than records. They ascend.
  [[nodiscard]] std::vector<std::uint32_t> offsets(Offsets kind, std::uint64_t first,
                                                   std::uint64_t count) const;
  /// From the offset of each of these records, after `first`, to that of the next.
  [[nodiscard]] std::vector<ByteRange> ranges(Offsets kind, std::uint64_t first,
                                              std::span<const std::uint64_t> records) const;

 private:
  [[nodiscard]] std::uint64_t place_of(Offsets kind, std::uint64_t record) const;

  HeldFile file_;
  IndexHeader header_;
  std::uint64_t header_bytes_ = 0;
};

/// As BLAST+ writes a date, and back: in the form of Index::created.
std::string blast_date(const std::string& created);
std::string created_of(const std::string& date);

}  // namespace shardblast::blast
