// The two ways in which records come to be on the device.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "database/database.hpp"
#include "nucleotide/subjects.hpp"
#include "shard/slab.hpp"

namespace shardblast {

/// The records that lie whole in a slab of the shard. A segment's record is its place in the slab's bounds.
class SlabSubjects final : public HeldRecords {
 public:
  SlabSubjects(const LoadedSlab& slab, const Selection& selection);

  [[nodiscard]] RecordFacts facts(std::uint32_t record) const override;
  void for_each_held(std::span<const kernels::Segment> segments, By by, const Visit& visit) override;

  [[nodiscard]] const kernels::SubjectNotes& notes() const { return notes_; }

  /// Bases of a record that reaches beyond its piece.
  struct Part {
    std::uint64_t ordinal;
    RecordSpan letters;
  };
  /// Of the records that the selection has.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  const LoadedSlab& slab_;
  kernels::SubjectNotes notes_;
  std::vector<Part> parts_;
};

/// One record, read from the database in stretches as long as memory allows. Each stretch holds all that an
/// extension can reach from one band of diagonals. A segment's record is 0.
class RecordSubject final : public HeldRecords {
 public:
  /// `room` is for `most_bases`, or for a few times the longest query if that is more.
  RecordSubject(const Database& database, std::uint64_t ordinal, std::uint32_t longest_query,
                kernels::DnaSearch& device, kernels::Slab& room, std::uint64_t most_bases);

  [[nodiscard]] RecordFacts facts(std::uint32_t /*record*/) const override {
    return {ordinal_, span_.length};
  }
  void for_each_held(std::span<const kernels::Segment> segments, By by, const Visit& visit) override;

  [[nodiscard]] std::uint64_t bands() const { return divide_up(span_.length + longest_, band_); }
  /// Brings a band to the device. Returns its words, for no queries yet.
  kernels::Region hold(std::uint64_t band);
  /// Where the held stretch starts in the record.
  [[nodiscard]] std::uint64_t origin() const { return origin_; }

 private:
  void load(std::uint64_t begin, std::uint64_t end);

  const Database& database_;
  std::uint64_t ordinal_;
  RecordSpan span_;
  std::uint64_t longest_;
  kernels::DnaSearch& device_;
  kernels::Slab& room_;
  std::uint64_t band_;  ///< diagonals in each
  std::optional<std::uint64_t> held_;
  std::uint64_t origin_ = 0;
  std::vector<std::uint32_t> bounds_;
  kernels::SubjectNotes notes_;
};

}  // namespace shardblast
