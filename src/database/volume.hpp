// What a format must offer to be searched.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "database/description.hpp"
#include "database/index.hpp"
#include "database/names/key_set.hpp"
#include "kernels/alphabet.hpp"

namespace shardblast {

/// A range of letters. Within a chunk, records follow each other with nothing between them.
struct RecordSpan {
  std::uint64_t first_letter;
  std::uint64_t length;
  bool operator==(const RecordSpan&) const = default;
};

/// Letters that are masked, or that all have one ambiguity code.
struct LetterRun {
  std::uint64_t first_letter;
  std::uint64_t length;
  Letter code;  ///< 0 for a mask
  bool operator==(const LetterRun&) const = default;
};

enum class RunKind { kAmbiguities, kMasks };

enum class MaskEffect {
  kSoft,  ///< no seed lies in these letters
  kHard,  ///< they also read as N or X
  kShown  ///< for printing them
};

struct SubjectMask {
  std::string algorithm;  ///< its id or its name
  MaskEffect effect = MaskEffect::kSoft;
};

/// Whole records in one format, which it cuts into chunks as it likes. A call stays within one chunk, and
/// counts records and letters from that chunk's start; only the bounds of records count from the volume's.
/// Safe from many threads, and damage is an Error that names the file.
class Volume {
 public:
  virtual ~Volume() = default;

  [[nodiscard]] virtual const Index& index() const = 0;
  [[nodiscard]] virtual std::vector<std::filesystem::path> files() const = 0;
  [[nodiscard]] virtual std::vector<MaskAlgorithm> mask_algorithms() const { return {}; }

  /// Where consecutive records start; the one after the chunk's last may be asked for too.
  virtual void read_bounds(std::size_t chunk, std::uint64_t first_record,
                           std::span<std::uint64_t> bounds) const = 0;
  /// For records in ascending order, in few reads.
  virtual void read_spans(std::size_t chunk, std::span<const std::uint64_t> records,
                          std::span<RecordSpan> spans) const = 0;
  virtual void read_descriptions(std::size_t chunk, std::span<const std::uint64_t> records,
                                 DescriptionParts parts, std::span<Description> descriptions) const = 0;

  /// At least the records that the keys name, in any case of letters.
  [[nodiscard]] virtual KeySet::Found find(std::size_t chunk, const KeySet& keys) const = 0;

  /// Residues, or bases with their ambiguity codes.
  virtual void read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const = 0;
  /// Packs bases from base `to` of `packed` on, with stand-ins for ambiguity codes. The rest of the last
  /// byte is cleared if the chunk ends there.
  virtual void read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                          std::uint64_t to) const = 0;
  /// In order, and cut to the span.
  [[nodiscard]] virtual std::vector<LetterRun> runs(std::size_t chunk, RunKind kind,
                                                    RecordSpan span) const = 0;

  /// Does now what the first read of the chunk's letters would have to.
  virtual void prepare(std::size_t chunk) const = 0;
  /// Reads all of the chunk, and throws if it is damaged.
  virtual void verify(std::size_t chunk) const = 0;
};

}  // namespace shardblast
