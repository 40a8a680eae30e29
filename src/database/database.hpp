#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/selection.hpp"
#include "database/volume.hpp"
#include "sequence/interval.hpp"

namespace shardblast {

/// The volumes that -db names, as one. Chunks, ordinals and letters count through all of them. Safe from many
/// threads. letters.hpp reads its sequences.
class Database {
 public:
  /// Takes what -db does; see find_databases().
  explicit Database(
      const std::filesystem::path& names, std::optional<Molecule> wanted = std::nullopt,
      const Notify& notify = [](std::string_view) {});

  [[nodiscard]] const Index& index() const { return index_; }
  /// Where each volume was found.
  [[nodiscard]] const std::vector<std::filesystem::path>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

  [[nodiscard]] RecordSpan span_of(std::uint64_t ordinal) const;
  [[nodiscard]] std::string title(std::uint64_t ordinal) const;
  [[nodiscard]] Description description(std::uint64_t ordinal, DescriptionParts parts) const;
  [[nodiscard]] std::uint64_t features_of(std::uint64_t ordinal) const;

  /// The same for many ordinals in ascending order: in few large reads, and in parallel.
  [[nodiscard]] std::vector<RecordSpan> spans_of(std::span<const std::uint64_t> ordinals) const;
  [[nodiscard]] std::vector<std::string> titles(std::span<const std::uint64_t> ordinals) const;
  [[nodiscard]] std::vector<Description> descriptions(std::span<const std::uint64_t> ordinals,
                                                      DescriptionParts parts) const;

  /// Where `count` records of one chunk start, and where the last ends.
  [[nodiscard]] std::vector<std::uint64_t> bounds(std::size_t chunk, std::uint64_t first_ordinal,
                                                  std::uint64_t count) const;

  /// In order, and cut to the span. A run is as long as it can be, so it may cross from record to record.
  [[nodiscard]] std::vector<LetterRun> ambiguities(RecordSpan span) const;
  /// Letters in which no seed may lie, likewise.
  [[nodiscard]] std::vector<LetterRun> masks(RecordSpan span) const;
  /// From the record's start.
  [[nodiscard]] std::vector<Interval> masks_of(std::uint64_t ordinal) const;

  /// What one chunk holds of a span, as its volume counts.
  struct Part {
    const Volume& volume;
    std::size_t chunk;
    RecordSpan span;
    std::uint64_t before;  ///< the letters of the parts before it
  };
  /// Letters past the database's end are in no part.
  void for_each_part(RecordSpan span, const std::function<void(const Part&)>& visit) const;

  /// Does now what the first read of the chunk's letters would have to.
  void prepare(std::size_t chunk) const;
  /// Reads every byte, and throws at the first fault.
  void verify() const;

 private:
  /// A chunk's place in its volume.
  struct Origin {
    const Volume* volume;
    std::size_t chunk;
    std::uint64_t letters_before;  ///< of the volumes before that one
  };
  /// Takes records of one chunk, counted from its start, and the place of the first among the ordinals.
  using ReadRecords = std::function<void(const Origin&, std::span<const std::uint64_t>, std::size_t)>;

  void add(const std::filesystem::path& name, std::unique_ptr<Volume> volume);
  void read_by_chunk(std::span<const std::uint64_t> ordinals, const ReadRecords& read) const;
  [[nodiscard]] std::vector<LetterRun> runs(RunKind kind, RecordSpan span) const;

  Index index_;
  bool has_masks_ = false;
  std::vector<std::filesystem::path> names_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::unique_ptr<Volume>> volumes_;
  std::vector<Origin> origins_;
};

}  // namespace shardblast
