#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "align/subject_window.hpp"
#include "protein/subjects.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

/// A subject's frames, translated a part at a time. Frame 0 is the subject itself.
class SubjectFrames {
 public:
  /// It must outlive this.
  explicit SubjectFrames(const ProteinSubject& protein) : subject_(protein.letters()), protein_(&protein) {}
  SubjectFrames(SubjectWindow subject, const GeneticCode& code) : subject_(std::move(subject)), code_(&code) {
    frames_.reserve(kFrames.size() + 1);
    for (int frame = -3; frame <= 3; ++frame) {
      frames_.emplace_back(frame_length(length(), frame),
                           [this, frame](std::uint64_t first, std::uint64_t count) {
                             return as_scored(shown({frame, first, first + count}));
                           });
    }
  }
  SubjectFrames(const SubjectFrames&) = delete;
  SubjectFrames& operator=(const SubjectFrames&) = delete;

  [[nodiscard]] std::uint64_t length() const { return subject_.length(); }
  /// Null for DNA.
  [[nodiscard]] const ProteinSubject* protein() const { return protein_; }
  SubjectWindow& scored(int frame) { return frame == 0 ? subject_ : frames_[frame + 3]; }

  std::vector<Letter> shown(const FrameRange& range) {
    const Interval place = letters_of(range, subject_.length());
    const Letters letters = subject_.letters(place.begin, place.end);
    if (range.frame == 0) return {letters.begin(), letters.end()};
    return code_->translate(letters, range.frame < 0 ? -1 : 1);
  }

 private:
  SubjectWindow subject_;
  const ProteinSubject* protein_ = nullptr;
  const GeneticCode* code_ = nullptr;
  std::vector<SubjectWindow> frames_;
};

}  // namespace shardblast
