// Word seeds in and around the parts of a pair that the scan has found.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "protein/subject_frames.hpp"
#include "translated/scoring.hpp"

namespace shardblast {

/// A tile of the query and a tile of the subject that the scan has found to align.
struct Region {
  FrameRange query;
  FrameRange subject;
  std::int32_t score = 0;  ///< Smith-Waterman, within the two tiles
};

/// The words of some blocks of a query's frames. A contig's would fill the memory if they were all listed.
class BlockWords {
 public:
  static constexpr std::uint64_t kBlocks = 8;
  /// How many blocks there are in all.
  static std::uint64_t blocks_of(std::span<const MeasuredFrame> frames);

  /// The frames must outlive this.
  BlockWords(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
             std::uint64_t first_block);

  [[nodiscard]] std::uint64_t end_block() const { return first_block_ + kBlocks; }
  [[nodiscard]] const kernels::QueryWords& of(const MeasuredFrame& frame, std::uint64_t block) const {
    return words_[(block - first_block_) * frames_.size() + (&frame - frames_.data())];
  }

 private:
  std::span<const MeasuredFrame> frames_;
  std::uint64_t first_block_;
  std::deque<kernels::QueryWords> words_;
};

/// Finds the gapless alignments that reach their frame's trigger, in all frames of one strand of the query
/// and one of a subject.
class FrameSeeder {
 public:
  /// The regions have those strands. `scoring` and `frames` must outlive the seeder; neither list is empty.
  /// Words lie within the subject's `unmasked` stretches, if there are any.
  FrameSeeder(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
              std::span<const Region> regions, std::vector<Interval> unmasked);

  [[nodiscard]] bool needs(const BlockWords& words) const {
    return next_area_ < areas_.size() && areas_[next_area_].block < words.end_block();
  }
  /// For the query's blocks in their order.
  void ask(const BlockWords& words, SubjectFrames& subject, kernels::ProteinJobs& jobs);
  void take(SubjectFrames& subject, kernels::ProteinJobs& jobs);
  std::vector<FramedAlignment> release() { return std::move(found_); }

 private:
  /// A block of the query's frames, and a part of the subject's.
  struct Area {
    std::uint64_t block;
    std::uint64_t begin;
    std::uint64_t end;
    auto operator<=>(const Area&) const = default;
  };
  /// An area, in two frames.
  struct Search {
    const MeasuredFrame* frame;
    int subject_frame;
    Point begin;
    Point end;
    std::uint32_t result = 0;
  };
  /// A diagonal of two frames.
  using Line = std::pair<std::pair<int, int>, std::int64_t>;
  static Line line_of(const FramedAlignment& a) { return {a.frames(), a.begin.diagonal()}; }

  [[nodiscard]] std::vector<Area> areas_around(std::span<const Region> regions) const;
  /// Whether an earlier area has given this stretch of its diagonal: areas overlap, and alignments run out of
  /// them.
  [[nodiscard]] bool is_known(const FramedAlignment& a) const;
  void add_seeds(const Search& search, std::span<const kernels::Gapless> seeds, SubjectWindow& subject);

  const TranslatedScoring& scoring_;
  std::span<const MeasuredFrame> frames_;
  int query_strand_;
  int subject_strand_;
  std::vector<Interval> unmasked_;
  std::vector<Area> areas_;  ///< by block
  std::size_t next_area_ = 0;
  std::vector<Search> searches_;
  std::vector<FramedAlignment> found_;
  std::map<std::pair<Line, std::uint64_t>, std::uint64_t>
      begins_;  ///< of those, by line and end in the query
};

}  // namespace shardblast
