// Word seeds in and around the parts of a pair that the scan has found.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "align/subject_frames.hpp"
#include "align/translated_scoring.hpp"

namespace shardblast {

/// A tile of the query and a tile of the subject that the scan has found to align.
struct Region {
  FrameRange query;
  FrameRange subject;
  std::int32_t score = 0;  ///< Smith-Waterman, within the two tiles
};

class FrameSeeder {
 public:
  /// The arguments must outlive the seeder.
  FrameSeeder(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames)
      : scoring_(scoring), frames_(frames) {}

  /// The gapless alignments that reach their frame's trigger, in all frames of the regions' strands. The
  /// regions have one strand of the query and one of the subject. Safe from many threads.
  [[nodiscard]] std::vector<FramedAlignment> find(SubjectFrames& subject,
                                                  std::span<const Region> regions) const;

 private:
  /// A block of the query's frames, and a part of the subject's.
  struct Area {
    std::uint64_t block;
    std::uint64_t begin;
    std::uint64_t end;
    auto operator<=>(const Area&) const = default;
  };
  class Found;

  [[nodiscard]] std::vector<Area> areas_around(std::span<const Region> regions) const;
  [[nodiscard]] std::shared_ptr<const WordSeeder> words_of(const MeasuredFrame& frame,
                                                           std::uint64_t block) const;
  void search(const Area& area, const MeasuredFrame& frame, int subject_frame, SubjectWindow& subject,
              Found& found) const;

  const TranslatedScoring& scoring_;
  std::span<const MeasuredFrame> frames_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<int, std::uint64_t>, std::shared_ptr<const WordSeeder>>
      words_;  ///< by frame and block
};

}  // namespace shardblast
