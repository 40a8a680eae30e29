#include "protein/subjects.hpp"

#include <algorithm>
#include <tuple>

#include "database/letters.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"
#include "sequence/translation.hpp"

namespace shardblast {
namespace {

constexpr SegOptions kSubjectSeg{.window = 10, .low = 1.8, .high = 2.1};
constexpr std::uint64_t kUsualBytes = 1024;
constexpr std::uint64_t kMostSlots = 1 << 19;

std::int64_t bytes_of(const std::shared_ptr<const ProteinSubject>& subject) {
  return subject ? static_cast<std::int64_t>(sizeof *subject + 2 * subject->letters().size()) : 0;
}

}  // namespace

SegMasked::SegMasked(Letters letters) : plain_(letters) {
  if (const std::vector<Interval> regions = find_seg_regions(letters, kSubjectSeg); !regions.empty()) {
    masked_.assign(letters.begin(), letters.end());
    mask(masked_, regions, residue('X'));
  }
  composition_ = Composition(this->letters());
}

ProteinSubject::ProteinSubject(const Database& database, std::uint64_t ordinal)
    : ordinal_(ordinal),
      letters_(read_letters(database, database.span_of(ordinal))),
      masks_(database.masks_of(ordinal)) {}

const SegMasked& ProteinSubject::seg_masked() const {
  std::call_once(once_, [&] { seg_masked_.emplace(letters_); });
  return seg_masked_.value();
}

ProteinSubjects::ProteinSubjects(const Database& database, std::uint64_t room)
    : database_(database),
      slots_(std::min({database.index().records(), room / kUsualBytes, kMostSlots}) + 1),
      room_(static_cast<std::int64_t>(std::min(room, kMostSlots * kUsualBytes * 2))) {}

std::shared_ptr<const ProteinSubject> ProteinSubjects::operator[](std::uint64_t ordinal) const {
  Slot& slot = slots_[ordinal % slots_.size()];
  if (const std::scoped_lock lock(slot.mutex); slot.subject && slot.subject->ordinal() == ordinal)
    return slot.subject;
  auto subject = std::make_shared<const ProteinSubject>(database_, ordinal);
  const std::scoped_lock lock(slot.mutex);
  if (const std::int64_t more = bytes_of(subject) - bytes_of(slot.subject); more <= room_) {
    room_ -= more;
    slot.subject = subject;
  }
  return subject;
}

std::vector<Interval> unmasked_stretches(std::span<const Interval> masks, std::uint64_t length, int strand) {
  std::vector<Interval> stretches{{0, length}};
  for (const Interval& mask : masks) {
    stretches.back().end = mask.begin;
    stretches.push_back({mask.end - 1, length});
  }
  if (strand == 0) return stretches;
  const std::uint64_t residues = frame_length(length, 1);
  for (auto& [begin, end] : stretches) {
    std::tie(begin, end) =
        strand > 0 ? std::pair(begin / 3, end / 3) : std::pair(residues - end / 3, residues - begin / 3);
  }
  if (strand < 0) std::ranges::reverse(stretches);
  return stretches;
}

}  // namespace shardblast
