// The masks that makeblastdb's -mask_data stores beside a volume.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/blast/file_names.hpp"
#include "database/index.hpp"
#include "sequence/interval.hpp"
#include "support/held_file.hpp"

namespace shardblast::blast {

/// A record's masks by one algorithm.
struct RecordMasks {
  std::uint32_t algorithm;
  std::vector<Interval> intervals;
};

class MaskColumn {
 public:
  /// Null if the volume has none.
  static std::unique_ptr<MaskColumn> open(const Name& name, std::uint64_t records);
  MaskColumn(const Name& name, std::uint64_t records);

  [[nodiscard]] const std::vector<MaskAlgorithm>& algorithms() const { return algorithms_; }
  /// For each of these records. They are as stored: perhaps out of order, or past the record's end.
  [[nodiscard]] std::vector<std::vector<Interval>> read(std::uint64_t first, std::uint64_t count,
                                                        std::uint32_t algorithm) const;

 private:
  HeldFile index_;
  HeldFile data_;
  std::vector<MaskAlgorithm> algorithms_;
  std::uint64_t offsets_at_ = 0;
};

/// What NAME.pab holds for a record; or NAME.pac, whose intervals are little-endian.
std::string mask_bytes(std::span<const RecordMasks> masks, bool is_little_endian);
/// NAME.paa, for the ends of the records' masks.
std::string mask_index_bytes(std::span<const MaskAlgorithm> algorithms, std::span<const std::uint32_t> ends,
                             std::string_view date);

/// The names and numbers of Blast-filter-program, which are also their usual ids.
std::string_view masker_name(std::uint32_t number);
std::optional<std::uint32_t> masker_number(std::string_view name);

}  // namespace shardblast::blast
