#include "protein/subjects.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <tuple>

#include "database/letters.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"
#include "sequence/translation.hpp"
#include "shard/shard.hpp"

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

const SegMasked& ProteinSubject::seg_masked() const {
  std::call_once(once_, [&] { seg_masked_.emplace(letters_); });
  return seg_masked_.value();
}

ProteinSubjects::ProteinSubjects(const Database& database, const Shard& shard, std::uint64_t room)
    : database_(database),
      shard_(shard),
      slots_(std::min({database.index().records(), room / kUsualBytes, kMostSlots}) + 1),
      room_(static_cast<std::int64_t>(std::min(room, kMostSlots * kUsualBytes * 2))) {}

/// One thread would take a tenth of a second.
ProteinSubjects::~ProteinSubjects() {
  tbb::parallel_for(std::size_t{0}, slots_.size(), [&](std::size_t at) { slots_[at].subject.reset(); });
}

ProteinSubjects::List ProteinSubjects::fetch(std::span<const std::uint64_t> ordinals,
                                             kernels::Backend& backend) const {
  List found(ordinals.size());
  std::vector<std::pair<std::uint64_t, std::size_t>> missing;
  for (std::size_t at = 0; at < ordinals.size(); ++at) {
    Slot& slot = slots_[ordinals[at] % slots_.size()];
    if (const std::scoped_lock lock(slot.mutex); slot.subject && slot.subject->ordinal() == ordinals[at]) {
      found[at] = slot.subject;
    } else {
      missing.emplace_back(ordinals[at], at);
    }
  }
  if (missing.empty()) return found;
  std::ranges::sort(missing);
  std::vector<std::uint64_t> wanted;
  for (const auto& [ordinal, at] : missing) {
    if (wanted.empty() || wanted.back() != ordinal) wanted.push_back(ordinal);
  }
  const List fresh = read(wanted, backend);
  for (auto subject = fresh.begin(); const auto& [ordinal, at] : missing) {
    if ((*subject)->ordinal() != ordinal) ++subject;
    found[at] = *subject;
  }
  std::ranges::for_each(fresh, [&](const auto& subject) { keep(subject); });
  return found;
}

ProteinSubjects::List ProteinSubjects::read(std::span<const std::uint64_t> ordinals,
                                            kernels::Backend& backend) const {
  std::vector<std::vector<Letter>> letters(ordinals.size());
  const auto jobs = backend.make_protein_jobs();
  std::vector<std::uint64_t> elsewhere;
  for (std::size_t at = 0; at < ordinals.size(); ++at) {
    if (const auto place = shard_.find_protein(ordinals[at])) {
      letters[at].resize(place->length);
      jobs->add(kernels::LettersJob{place->slab, place->first, letters[at]});
    } else {
      elsewhere.push_back(ordinals[at]);
    }
  }
  jobs->finish();
  std::vector<std::vector<Letter>> stored = read_records(database_, elsewhere);
  List subjects;
  subjects.reserve(ordinals.size());
  for (auto next = stored.begin(); std::vector<Letter>& own : letters) {
    const std::uint64_t ordinal = ordinals[subjects.size()];
    subjects.push_back(std::make_shared<const ProteinSubject>(ordinal, std::move(own.empty() ? *next++ : own),
                                                              database_.masks_of(ordinal)));
  }
  return subjects;
}

void ProteinSubjects::keep(const std::shared_ptr<const ProteinSubject>& subject) const {
  Slot& slot = slots_[subject->ordinal() % slots_.size()];
  const std::scoped_lock lock(slot.mutex);
  if (const std::int64_t more = bytes_of(subject) - bytes_of(slot.subject); more <= room_) {
    room_ -= more;
    slot.subject = subject;
  }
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
