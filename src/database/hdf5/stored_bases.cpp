#include "database/hdf5/stored_bases.hpp"

#include <algorithm>
#include <optional>

#include "database/base_packing.hpp"
#include "database/stand_ins.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kBoundsPerMark = kPageBytes / sizeof(std::uint64_t);

}  // namespace

StoredBases::StoredBases(const Index& index, const ChunkArrays& arrays)
    : index_(index),
      arrays_(arrays),
      ambiguities_(arrays, ChunkArray::kAmbiguities, index.chunks.size()),
      bound_marks_(index.chunks.size()) {}

std::vector<std::uint8_t> StoredBases::bytes_around(std::size_t chunk, RecordSpan span) const {
  return arrays_.values<std::uint8_t>(chunk, ChunkArray::kLetters, span.first_letter / 4,
                                      divide_up<std::uint64_t>(span.first_letter % 4 + span.length, 4));
}

void StoredBases::read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const {
  const RecordSpan span{first, letters.size()};
  unpack_bases(bytes_around(chunk, span), first % 4, letters);
  ambiguities_.for_each_run(chunk, span, [&](const LetterRun& run) {
    std::ranges::fill(letters.subspan(run.first_letter - first, run.length), run.code);
  });
}

void StoredBases::read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                             std::uint64_t to) const {
  if (span.first_letter % 4 == 0 && to % 4 == 0) {
    arrays_.read(chunk, ChunkArray::kLetters, span.first_letter / 4,
                 std::as_writable_bytes(packed.subspan(to / 4, divide_up<std::uint64_t>(span.length, 4))));
  } else {
    // Through a buffer that stays in the cache, in reads that end with a page.
    constexpr std::uint64_t kBases = std::uint64_t{4} * 64 * kPageBytes;
    std::array<std::uint8_t, kBases / 4> buffer;
    for (std::uint64_t done = 0, count = 0; done < span.length; done += count) {
      const std::uint64_t first = span.first_letter + done;
      count = std::min(kBases - first % (4 * kPageBytes), span.length - done);
      const auto bytes = std::span(buffer).first(divide_up<std::uint64_t>(first % 4 + count, 4));
      arrays_.read(chunk, ChunkArray::kLetters, first / 4, std::as_writable_bytes(bytes));
      copy_bases(bytes, first % 4, packed, to + done, count);
    }
  }
  put_stand_ins(chunk, span, packed, to);
}

void StoredBases::put_stand_ins(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                                std::uint64_t to) const {
  const std::uint64_t chunk_start = index_.chunks[chunk].first_letter;
  const std::uint64_t first = chunk_start + span.first_letter;
  std::vector<std::uint64_t> bounds{0};
  std::uint64_t record_end = 0;
  std::optional<StandIns> stand_ins;
  const auto enter_record = [&](std::uint64_t letter) {
    if (letter >= bounds.back()) bounds = bounds_around(chunk, letter);
    const auto end = std::ranges::upper_bound(bounds, letter);
    const std::uint64_t start = *(end - 1);
    record_end = *end;
    stand_ins.emplace(record_end - start, start < first ? count_ambiguous(start, first) : 0);
  };
  ambiguities_.for_each_run(chunk, span, [&](const LetterRun& run) {
    const std::uint64_t end = chunk_start + run.first_letter + run.length;
    for (std::uint64_t letter = end - run.length; letter < end; letter = record_end) {
      if (letter >= record_end) enter_record(letter);
      stand_ins.value().fill(run.code, packed, to + letter - first, std::min(end, record_end) - letter);
    }
  });
}

/// The first bound of each page, and then the last of all.
const std::vector<std::uint64_t>& StoredBases::bound_marks(std::size_t chunk) const {
  return bound_marks_[chunk].get([&] {
    constexpr std::uint64_t kAtOnce = 64 * kBoundsPerMark;
    const std::uint64_t total = index_.chunks[chunk].records + 1;
    std::vector<std::uint64_t> marks;
    for (std::uint64_t first = 0; first < total; first += kAtOnce) {
      const auto bounds = arrays_.values<std::uint64_t>(chunk, ChunkArray::kRecordBounds, first,
                                                        std::min(kAtOnce, total - first));
      for (std::size_t at = 0; at < bounds.size(); at += kBoundsPerMark) marks.push_back(bounds[at]);
      if (first + bounds.size() == total) marks.push_back(bounds.back());
    }
    return marks;
  });
}

/// Consecutive bounds, of which the first is at or before the letter and the last after it.
std::vector<std::uint64_t> StoredBases::bounds_around(std::size_t chunk, std::uint64_t letter) const {
  const std::vector<std::uint64_t>& marks = bound_marks(chunk);
  const Chunk& entry = index_.chunks[chunk];
  std::uint64_t first = 0;
  std::uint64_t records = 1;
  if (letter >= marks.back()) {  // its record is the first of a later chunk
    chunk = index_.chunk_of_record(entry.first_record + entry.records);
  } else if (const auto after = std::ranges::upper_bound(marks, letter); after != marks.begin()) {
    first = static_cast<std::uint64_t>(after - marks.begin() - 1) * kBoundsPerMark;
    records = std::min(kBoundsPerMark, entry.records - first);
  }
  auto bounds = arrays_.values<std::uint64_t>(chunk, ChunkArray::kRecordBounds, first, records + 1);
  if (letter < bounds.front() || letter >= bounds.back())
    fail(Fault::kDatabase, "the database '{}' is damaged: base {} is in no record", index_.title, letter);
  return bounds;
}

std::uint64_t StoredBases::count_ambiguous(std::uint64_t begin, std::uint64_t end) const {
  const auto covered_before = [&](std::size_t chunk, std::uint64_t letter) {
    return ambiguities_.covered_before(chunk, letter - index_.chunks[chunk].first_letter);
  };
  const std::size_t first = index_.chunk_of_letter(begin);
  const std::size_t last = index_.chunk_of_letter(end);
  std::uint64_t count = covered_before(last, end);
  for (std::size_t chunk = first; chunk < last; ++chunk) count += ambiguities_.covered(chunk);
  return count - covered_before(first, begin);
}

void StoredBases::prepare(std::size_t chunk) const {
  if (ambiguities_.covered(chunk) > 0) static_cast<void>(bound_marks(chunk));
}

}  // namespace shardblast
