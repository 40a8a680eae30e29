#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/finder.hpp"
#include "database/restriction.hpp"
#include "database/selection.hpp"
#include "database/volume.hpp"
#include "sequence/interval.hpp"

namespace shardblast {

struct OpenOptions {
  std::optional<SubjectMask> mask;
  Formats formats = Formats::kBoth;
};

/// The volumes that -db names, as one. Chunks, ordinals and letters count through all of them. Safe from many
/// threads. letters.hpp reads its sequences.
class Database {
 public:
  /// Takes what -db does; see Finder::find().
  explicit Database(
      const std::filesystem::path& names, std::optional<Molecule> wanted = std::nullopt,
      const Notify& notify = [](std::string_view) {}, const OpenOptions& options = {});

  [[nodiscard]] const Index& index() const { return index_; }
  /// Where each volume was found.
  [[nodiscard]] const std::vector<std::filesystem::path>& names() const { return names_; }
  /// And each name of -db.
  [[nodiscard]] const std::vector<std::filesystem::path>& given_names() const { return given_names_; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  [[nodiscard]] std::vector<MaskAlgorithm> mask_algorithms() const;

  /// Whether alias files leave out some records. Those keep their ordinals, and their place in the index.
  [[nodiscard]] bool is_restricted() const;
  /// A bit for each of the chunk's records that they leave.
  [[nodiscard]] std::vector<bool> members(std::size_t chunk) const;
  [[nodiscard]] Totals count_members() const;
  /// What reports show: that count, unless the alias files state it.
  [[nodiscard]] Totals totals() const;
  /// Nothing if that needs counting.
  [[nodiscard]] const std::optional<Totals>& stated_totals() const { return stated_; }
  /// What the alias files state for statistics; 0 where they do not.
  [[nodiscard]] const Totals& totals_for_statistics() const { return for_statistics_; }

  /// As Volume::find().
  [[nodiscard]] KeySet::Found find(std::size_t chunk, const KeySet& keys) const;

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

  /// Without slack. It may have to read the chunk.
  [[nodiscard]] std::uint64_t letters_of(std::size_t chunk) const;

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
    const Restriction* restriction;
    std::size_t chunk;
    std::uint64_t letters_before;  ///< of the volumes before that one
  };
  /// Takes records of one chunk, counted from its start, and the place of the first among the ordinals.
  using ReadRecords = std::function<void(const Origin&, std::span<const std::uint64_t>, std::size_t)>;

  void open(const FoundDatabases& found, const Notify& notify, const OpenOptions& options);
  void add(const std::filesystem::path& name, std::unique_ptr<Volume> volume, Restriction restriction);
  void require_mask(const SubjectMask& mask) const;
  void read_by_chunk(std::span<const std::uint64_t> ordinals, const ReadRecords& read) const;
  [[nodiscard]] std::vector<LetterRun> runs(RunKind kind, RecordSpan span) const;

  Index index_;
  bool has_masks_ = false;
  std::vector<std::filesystem::path> names_;
  std::vector<std::filesystem::path> given_names_;
  std::vector<std::filesystem::path> alias_files_;
  std::optional<Totals> stated_;
  Totals for_statistics_;
  std::deque<Restriction> restrictions_;
  std::vector<std::unique_ptr<Volume>> volumes_;
  std::vector<Origin> origins_;
};

}  // namespace shardblast
