#include "translated/tiles.hpp"

#include <algorithm>

namespace shardblast {
namespace {

using kernels::kSubjectWindow;
using kernels::kWindowOverlap;

constexpr std::uint64_t kStepBases = std::uint64_t{3} * (kSubjectWindow - kWindowOverlap);
/// A protein's bounds and its place in the kernels' lists take as much memory as this many letters.
constexpr std::uint64_t kLettersPerProtein = 32;

}  // namespace

SubjectTiles::Record SubjectTiles::record_of(const LoadedSlab& slab, std::size_t piece,
                                             std::uint64_t number) {
  const Piece& own = slab.plan->pieces[piece];
  const auto starts = std::span(slab.bounds).subspan(slab.plan->first_entries[piece]);
  const std::uint64_t first = slab.plan->first_position(piece);
  const std::uint64_t ordinal = own.first_record + number;
  if (number < own.records && starts[number] >= first)
    return {ordinal, starts[number + 1] - starts[number], starts[number], false};
  const RecordSpan span = slab.plan->database->span_of(ordinal);
  return {ordinal, span.length, static_cast<std::int64_t>(first + span.first_letter - own.first_letter),
          true};
}

void SubjectTiles::for_each_part(const LoadedSlab& slab, const Selection& selection,
                                 std::uint64_t most_letters,
                                 const std::function<void(const SubjectTiles&)>& visit) {
  const SlabPlan& plan = *slab.plan;
  SubjectTiles part;
  for (std::size_t piece = 0; piece < plan.pieces.size(); ++piece) {
    const Piece& own = plan.pieces[piece];
    const auto first = static_cast<std::int64_t>(plan.first_position(piece));
    const auto end = first + static_cast<std::int64_t>(own.letters);
    const bool ends_in_record = slab.bounds[plan.first_entries[piece] + own.records] < end;
    for (std::uint64_t number = 0; number < own.records + (ends_in_record ? 1 : 0); ++number) {
      if (!selection.contains(own.first_record + number)) continue;
      const Record record = record_of(slab, piece, number);
      const auto before = static_cast<std::uint64_t>(std::max<std::int64_t>(first - record.position, 0));
      const std::uint64_t stop = std::min(record.length, static_cast<std::uint64_t>(end - record.position));
      for (std::uint64_t start = round_up(before, kStepBases); start < stop; start += kStepBases) {
        part.add_runs(record, start);
        if (part.letters() + kLettersPerProtein * part.size() < most_letters) continue;
        visit(part);
        part.clear();
      }
    }
  }
  if (part.size() > 0) visit(part);
}

void SubjectTiles::add_runs(const Record& record, std::uint64_t start) {
  for (std::uint64_t base = start; base < std::min(start + 3, record.length); ++base) {
    const auto codons =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(kSubjectWindow, (record.length - base) / 3));
    if (codons <= (start == 0 ? 0 : kWindowOverlap)) continue;  // the tile before holds them all
    if (records_.empty() || records_.back().ordinal != record.ordinal ||
        records_.back().position != record.position) {
      records_.push_back(record);
      records_.back().first_run = static_cast<std::uint32_t>(first_bases_.size());
    }
    first_bases_.push_back(static_cast<std::uint32_t>(record.position + static_cast<std::int64_t>(base)));
    bounds_.push_back(bounds_.back() + codons);
    bounds_.push_back(bounds_.back() + codons);
  }
}

void SubjectTiles::clear() {
  records_.clear();
  first_bases_.clear();
  bounds_.resize(1);
}

SubjectTile SubjectTiles::operator[](std::uint32_t tile) const {
  const Record& record = *std::prev(std::ranges::upper_bound(records_, tile / 2, {}, &Record::first_run));
  const std::uint64_t codons = bounds_[tile + 1] - bounds_[tile];
  const auto start = static_cast<std::uint64_t>(first_bases_[tile / 2] - record.position);
  const bool is_reverse = tile % 2 == 1;
  const std::uint64_t skipped = is_reverse ? record.length - start - 3 * codons : start;
  const int frame = static_cast<int>(skipped % 3) + 1;
  return {record.ordinal,
          record.length,
          {is_reverse ? -frame : frame, skipped / 3, skipped / 3 + codons},
          record.spans_pieces};
}

}  // namespace shardblast
