// A volume's sequence file, read as chunks of letters.
//
// The length of a DNA record shows only in its last byte, and reading all of those would take as long as a
// search. So a chunk of DNA is given room for the most that its bytes could hold, and is measured when it is
// first read. The rest of its room is slack.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "database/blast/index_file.hpp"
#include "database/volume.hpp"
#include "support/lazy.hpp"

namespace shardblast::blast {

/// Its members are those of Volume.
class Sequences {
 public:
  /// Adds the chunks to `index`. Both must outlive it.
  Sequences(const Name& name, const IndexFile& offsets, Index& index);
  Sequences(const Sequences&) = delete;
  Sequences& operator=(const Sequences&) = delete;
  ~Sequences();

  [[nodiscard]] const HeldFile& file() const { return file_; }
  void read_bounds(std::size_t chunk, std::uint64_t first_record, std::span<std::uint64_t> bounds) const;
  void read_spans(std::size_t chunk, std::span<const std::uint64_t> records,
                  std::span<RecordSpan> spans) const;
  void read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const;
  void read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed, std::uint64_t to) const;
  [[nodiscard]] std::vector<LetterRun> ambiguities(std::size_t chunk, RecordSpan span) const;

  /// Calls `visit(record, where it lies in the chunk)` for those that meet the span.
  void for_each_record(std::size_t chunk, RecordSpan span,
                       const std::function<void(std::uint64_t, RecordSpan)>& visit) const;

  /// Where a chunk's records lie. Each list has one more entry than records.
  struct Layout {
    std::vector<std::uint64_t> letters;  ///< in the chunk
    std::vector<std::uint32_t> bytes;
    std::vector<std::uint32_t> ambiguities;
  };

 private:
  struct Edge {
    std::uint64_t record;
    std::uint64_t byte;
  };

  void add_chunks(Edge begin, Edge end, std::uint64_t most_bytes, Index& index) const;
  [[nodiscard]] std::shared_ptr<const Layout> layout_of(std::size_t chunk) const;
  [[nodiscard]] Layout read_layout(std::size_t chunk) const;
  [[nodiscard]] std::vector<std::uint8_t> read_remainders(const Layout& layout) const;
  [[nodiscard]] bool is_slack(std::size_t chunk, RecordSpan span) const;
  void read_residues(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const;

  bool is_protein_;
  const IndexFile& offsets_;
  const Index& index_;
  HeldFile file_;
  /// For each chunk of DNA, the bases in each record's last byte, four to a byte.
  std::unique_ptr<Lazy<std::vector<std::uint8_t>>[]> remainders_;
};

}  // namespace shardblast::blast
