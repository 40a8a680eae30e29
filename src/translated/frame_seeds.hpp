// Word seeds in and around the parts of a pair that the scan has found.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "align/subject_frames.hpp"
#include "translated/scoring.hpp"

namespace shardblast {

/// A tile of the query and a tile of the subject that the scan has found to align.
struct Region {
  FrameRange query;
  FrameRange subject;
  std::int32_t score = 0;  ///< Smith-Waterman, within the two tiles
};

/// The words of some blocks of a query's frames. A contig's would fill the memory if they were all listed.
class QueryWords {
 public:
  static constexpr std::uint64_t kBlocks = 8;
  /// How many blocks there are in all.
  static std::uint64_t blocks_of(std::span<const MeasuredFrame> frames);

  /// `scoring` must outlive this.
  QueryWords(const TranslatedScoring& scoring, std::uint64_t first_block)
      : scoring_(scoring), first_block_(first_block) {}

  [[nodiscard]] std::uint64_t end_block() const { return first_block_ + kBlocks; }
  /// Lists them when they are first asked for. Safe from many threads.
  const WordSeeder& of(const MeasuredFrame& frame, std::uint64_t block);

 private:
  struct Listing {
    std::once_flag once;
    std::optional<WordSeeder> words;
  };

  const TranslatedScoring& scoring_;
  std::uint64_t first_block_;
  std::array<std::array<Listing, kBlocks>, kFrames.size() + 1> listings_;
};

/// Finds the gapless alignments that reach their frame's trigger, in all frames of one strand of the query
/// and one of a subject.
class FrameSeeder {
 public:
  /// The regions have those strands. `scoring` and `frames` must outlive the seeder; neither list is empty.
  /// Words lie within the subject's `unmasked` stretches.
  FrameSeeder(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
              std::span<const Region> regions, std::vector<Interval> unmasked);

  [[nodiscard]] bool needs(const QueryWords& words) const {
    return next_area_ < areas_.size() && areas_[next_area_].block < words.end_block();
  }
  /// Takes the query's blocks in their order.
  void seed(QueryWords& words, SubjectFrames& subject);
  std::vector<FramedAlignment> release() { return std::move(found_); }

 private:
  /// A block of the query's frames, and a part of the subject's.
  struct Area {
    std::uint64_t block;
    std::uint64_t begin;
    std::uint64_t end;
    auto operator<=>(const Area&) const = default;
  };
  /// A diagonal of two frames.
  using Line = std::pair<std::pair<int, int>, std::int64_t>;
  static Line line_of(const FramedAlignment& a) { return {a.frames(), a.begin.diagonal()}; }

  [[nodiscard]] std::vector<Area> areas_around(std::span<const Region> regions) const;
  /// Whether an earlier area has given this stretch of its diagonal: areas overlap, and alignments run out of
  /// them.
  [[nodiscard]] bool is_known(const FramedAlignment& a) const;
  void search(const Area& area, QueryWords& words, const MeasuredFrame& frame, int subject_frame,
              SubjectWindow& subject);

  const TranslatedScoring& scoring_;
  std::span<const MeasuredFrame> frames_;
  int query_strand_;
  int subject_strand_;
  std::vector<Interval> unmasked_;
  std::vector<Area> areas_;  ///< by block
  std::size_t next_area_ = 0;
  std::vector<FramedAlignment> found_;
  std::map<std::pair<Line, std::uint64_t>, std::uint64_t>
      begins_;  ///< of those, by line and end in the query
};

}  // namespace shardblast
