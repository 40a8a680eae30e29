#include "shard/held_bases.hpp"

#include <algorithm>

#include "database/base_packing.hpp"
#include "database/letters.hpp"

namespace shardblast {

RecordSpan HeldBases::span_of(std::uint64_t ordinal) const {
  const std::optional<Shard::HeldPiece> held = shard_.find_record(ordinal);
  if (!held) return database_.span_of(ordinal);
  const SlabPlan& plan = *held->slab->plan;
  const auto bounds = std::span(held->slab->bounds)
                          .subspan(plan.first_entries[held->number] + ordinal - held->piece().first_record);
  if (const std::uint64_t first = plan.first_position(held->number); bounds[0] >= first)
    return {held->piece().first_letter + bounds[0] - first, bounds[1] - bounds[0]};
  std::unique_lock lock(mutex_);
  if (const auto known = long_records_.find(ordinal); known != long_records_.end()) return known->second;
  lock.unlock();
  const RecordSpan span = database_.span_of(ordinal);
  lock.lock();
  return long_records_[ordinal] = span;
}

const std::vector<LetterRun>* HeldBases::ambiguities_of(const Piece& piece) const {
  std::unique_lock lock(mutex_);
  auto known = ambiguities_.find(&piece);
  if (known == ambiguities_.end()) {
    lock.unlock();
    std::vector<LetterRun> runs = database_.ambiguities({piece.first_letter, piece.letters});
    const std::uint64_t bytes = runs.capacity() * sizeof(LetterRun);
    lock.lock();
    const auto [entry, is_new] = ambiguities_.try_emplace(&piece);
    known = entry;
    if (is_new && bytes <= room_) {
      room_ -= bytes;
      known->second = std::move(runs);
    }
  }
  return known->second ? &*known->second : nullptr;
}

std::vector<Letter> HeldBases::read(RecordSpan span) const {
  const std::uint64_t end = span.first_letter + span.length;
  const std::optional<Shard::HeldPiece> held = shard_.find_letter(span.first_letter);
  if (!held || end > held->piece().first_letter + held->piece().letters) return read_letters(database_, span);
  const std::vector<LetterRun>* runs = ambiguities_of(held->piece());
  if (runs == nullptr) return read_letters(database_, span);

  const std::uint64_t position =
      held->slab->plan->first_position(held->number) + span.first_letter - held->piece().first_letter;
  std::vector<std::uint8_t> packed(divide_up<std::uint64_t>(position % 4 + span.length, 4));
  held->slab->content->read(position / 4, packed);
  std::vector<Letter> letters(span.length);
  unpack_bases(packed, position % 4, letters);
  const auto end_of = [](const LetterRun& run) { return run.first_letter + run.length; };
  for (auto run = std::ranges::upper_bound(*runs, span.first_letter, {}, end_of);
       run != runs->end() && run->first_letter < end; ++run) {
    const std::uint64_t first = std::max(run->first_letter, span.first_letter);
    std::ranges::fill(
        std::span(letters).subspan(first - span.first_letter, std::min(end_of(*run), end) - first),
        run->code);
  }
  return letters;
}

}  // namespace shardblast
