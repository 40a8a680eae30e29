#include "nucleotide/held_subjects.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "database/letters.hpp"

namespace shardblast {
namespace {

using kernels::Segment;

/// An alignment may lie this far outside the diagonals of its query's length.
constexpr std::uint64_t kMargin = 2 * kernels::kMostGaps + 256;

/// Adds the notes for some of the database's letters, which lie in a slab from `position` on.
void add_notes(kernels::SubjectNotes& notes, const Database& database, RecordSpan letters,
               std::uint64_t position) {
  const auto placed = [&](const LetterRun& run) {
    const auto begin = static_cast<std::uint32_t>(position + run.first_letter - letters.first_letter);
    return kernels::CodeRun{begin, static_cast<std::uint32_t>(begin + run.length), run.code};
  };
  for (const LetterRun& run : database.ambiguities(letters)) notes.codes.push_back(placed(run));
  // BLAST+ lets a word start at a mask's last letter. A mask ends with its record at the latest.
  for (const LetterRun& run : database.masks(letters)) {
    kernels::CodeRun mask = placed(run);
    for (auto bound = std::ranges::upper_bound(notes.bounds, mask.begin);
         bound != notes.bounds.end() && *bound < mask.end; ++bound) {
      if (*bound > mask.begin) notes.masks.push_back({std::exchange(mask.begin, *bound), *bound - 1, 0});
    }
    notes.masks.push_back({mask.begin, mask.end - 1, 0});
  }
}

}  // namespace

SlabSubjects::SlabSubjects(const LoadedSlab& slab, const Selection& selection)
    : slab_(slab), notes_{.bounds = slab.bounds} {
  const SlabPlan& plan = *slab.plan;
  notes_.is_searched.resize(slab.bounds.size() - 1);
  for (std::size_t number = 0; number < plan.pieces.size(); ++number) {
    const Piece& piece = plan.pieces[number];
    const std::uint64_t first = plan.first_position(number);
    add_notes(notes_, *plan.database, {piece.first_letter, piece.letters}, first);
    const auto bounds = std::span(slab.bounds).subspan(plan.first_entries[number], piece.records + 1);
    for (std::uint64_t record = 0; record <= piece.records; ++record) {
      const std::uint64_t begin = std::max<std::uint64_t>(bounds[record], first);
      const std::uint64_t end = record < piece.records ? bounds[record + 1] : first + piece.letters;
      if (begin >= end || !selection.contains(piece.first_record + record)) continue;
      if (record < piece.records && begin == bounds[record]) {
        notes_.is_searched[plan.first_entries[number] + record] = 1;
      } else {
        parts_.push_back({piece.first_record + record, {piece.first_letter + begin - first, end - begin}});
      }
    }
  }
}

RecordFacts SlabSubjects::facts(std::uint32_t record) const {
  return {slab_.ordinal(record), slab_.length(record)};
}

void SlabSubjects::for_each_held(std::span<const Segment> segments, By /*by*/, const Visit& visit) {
  visit(segments, {});
}

RecordSubject::RecordSubject(const Database& database, std::uint64_t ordinal, std::uint32_t longest_query,
                             kernels::DnaSearch& device, kernels::Slab& room, std::uint64_t most_bases)
    : database_(database),
      ordinal_(ordinal),
      span_(database.span_of(ordinal)),
      longest_(longest_query),
      device_(device),
      room_(room) {
  const std::uint64_t around = longest_ + 2 * kMargin;
  const std::uint64_t bases =
      std::max(std::min(most_bases, kernels::kLargestSlabLetters), 2 * (around + kernels::kLongRecord));
  band_ = span_.length <= bases ? span_.length + longest_ : bases - around;
}

kernels::Region RecordSubject::hold(std::uint64_t band) {
  const auto diagonal = static_cast<std::int64_t>(band * band_ - longest_);
  if (held_ != band) {
    held_.reset();
    const std::uint64_t end = std::min((band + 1) * band_ + kMargin, span_.length);
    // The kernels tell from a stretch whether its record is a long one, and where BLAST+'s bytes would start.
    const std::int64_t begin = std::min<std::int64_t>(diagonal - static_cast<std::int64_t>(kMargin),
                                                      static_cast<std::int64_t>(end) - kernels::kLongRecord);
    load(static_cast<std::uint64_t>(std::max<std::int64_t>(begin, 0)) / kernels::kWordBases *
             kernels::kWordBases,
         end);
    held_ = band;
  }
  const std::int64_t in_slab = diagonal - static_cast<std::int64_t>(origin_) + kernels::kHaloBases;
  return {.subject_begin = bounds_.front(),
          .subject_end = bounds_.back(),
          .diagonal_begin = in_slab,
          .diagonal_end = in_slab + static_cast<std::int64_t>(band_)};
}

void RecordSubject::load(std::uint64_t begin, std::uint64_t end) {
  origin_ = begin;
  bounds_ = {kernels::kHaloBases, static_cast<std::uint32_t>(kernels::kHaloBases + end - begin)};
  const RecordSpan letters{span_.first_letter + begin, end - begin};
  room_.load({.bytes = slab_bytes_of({.letters = letters.length}, Molecule::kNucleotide, kernels::kHaloBases),
              .bounds = bounds_,
              .read = [&](std::uint64_t offset, std::span<std::uint8_t> bytes) {
                read_packed_bases(
                    database_,
                    static_cast<std::int64_t>(letters.first_letter + 4 * offset) - kernels::kHaloBases,
                    bytes);
              }});
  notes_ = {.bounds = bounds_, .is_searched = {1}};
  add_notes(notes_, database_, letters, kernels::kHaloBases);
  device_.set_subjects(room_, notes_);
}

void RecordSubject::for_each_held(std::span<const Segment> segments, By by, const Visit& visit) {
  if (bands() == 1) return visit(segments, {});
  std::map<std::uint64_t, std::vector<std::uint32_t>> bands;
  for (std::uint32_t number = 0; number < segments.size(); ++number) {
    const Segment& segment = segments[number];
    const std::int64_t diagonal =
        segment.first_diagonal() + (by == By::kAnchor ? segment.subject_anchor - segment.query_anchor : 0);
    bands[std::min((diagonal + longest_) / band_, this->bands() - 1)].push_back(number);
  }
  for (const auto& [band, numbers] : bands) {
    hold(band);
    std::vector<Segment> held;
    held.reserve(numbers.size());
    for (const std::uint32_t number : numbers) held.emplace_back(segments[number]).subject -= origin_;
    visit(held, numbers);
  }
}

}  // namespace shardblast
