#include "database/database.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "database/sieve.hpp"

namespace shardblast {

std::vector<std::filesystem::path> Database::files() const {
  std::vector<std::filesystem::path> all;
  for (const auto& volume : volumes_) std::ranges::copy(volume->files(), std::back_inserter(all));
  std::ranges::copy(alias_files_, std::back_inserter(all));
  return all;
}

std::vector<MaskAlgorithm> Database::mask_algorithms() const {
  std::vector<MaskAlgorithm> all;
  for (const auto& volume : volumes_) {
    for (const MaskAlgorithm& algorithm : volume->mask_algorithms()) {
      if (std::ranges::count(all, algorithm) == 0) all.push_back(algorithm);
    }
  }
  return all;
}

bool Database::is_restricted() const { return !std::ranges::all_of(restrictions_, &Restriction::keeps_all); }

std::vector<bool> Database::members(std::size_t chunk) const {
  const Origin& origin = origins_.at(chunk);
  return origin.restriction->members(*origin.volume, origin.chunk);
}

Totals Database::count_members() const {
  if (!is_restricted()) return {index_.records(), index_.letters()};
  std::atomic<std::uint64_t> records = 0;
  std::atomic<std::uint64_t> letters = 0;
  tbb::parallel_for(std::size_t{0}, origins_.size(), [&](std::size_t chunk) {
    const ChunkSelection kept = select(*this, chunk, members(chunk));
    records += kept.records();
    letters += kept.letters;
  });
  return {records, letters};
}

Totals Database::totals() const { return stated_ ? *stated_ : count_members(); }

KeySet::Found Database::find(std::size_t chunk, const KeySet& keys) const {
  return origins_.at(chunk).volume->find(origins_[chunk].chunk, keys);
}

std::uint64_t Database::letters_of(std::size_t chunk) const {
  const Chunk& entry = index_.chunks.at(chunk);
  if (origins_[chunk].volume->index().slack == 0) return entry.letters;
  return bounds(chunk, entry.first_record + entry.records, 0).front() - entry.first_letter;
}

void Database::read_by_chunk(std::span<const std::uint64_t> ordinals, const ReadRecords& read) const {
  constexpr std::size_t kMostAtOnce = 4096;
  if (ordinals.empty()) return;
  if (!std::ranges::is_sorted(ordinals) || ordinals.back() >= index_.records())
    throw std::invalid_argument("ordinals must ascend, and lie in the database");
  std::vector<std::size_t> starts{0};
  while (starts.back() < ordinals.size()) {
    const auto rest = ordinals.subspan(starts.back());
    const Chunk& chunk = index_.chunks[index_.chunk_of_record(rest.front())];
    const auto end = std::ranges::lower_bound(rest, chunk.first_record + chunk.records);
    starts.push_back(starts.back() + std::min(kMostAtOnce, static_cast<std::size_t>(end - rest.begin())));
  }
  const auto read_group = [&](std::size_t group) {
    const auto own = ordinals.subspan(starts[group], starts[group + 1] - starts[group]);
    const std::size_t chunk = index_.chunk_of_record(own.front());
    std::vector<std::uint64_t> records(own.begin(), own.end());
    for (std::uint64_t& record : records) record -= index_.chunks[chunk].first_record;
    read(origins_[chunk], records, starts[group]);
  };
  if (starts.size() == 2) return read_group(0);
  // The caller may hold a lock, or a thread's own buffers.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, starts.size() - 1, read_group); });
}

std::vector<RecordSpan> Database::spans_of(std::span<const std::uint64_t> ordinals) const {
  std::vector<RecordSpan> spans(ordinals.size());
  read_by_chunk(ordinals, [&](const Origin& origin, std::span<const std::uint64_t> records, std::size_t at) {
    const auto own = std::span(spans).subspan(at, records.size());
    origin.volume->read_spans(origin.chunk, records, own);
    for (RecordSpan& span : own) span.first_letter += origin.letters_before;
  });
  return spans;
}

std::vector<Description> Database::descriptions(std::span<const std::uint64_t> ordinals,
                                                DescriptionParts parts) const {
  std::vector<Description> found(ordinals.size());
  read_by_chunk(ordinals, [&](const Origin& origin, std::span<const std::uint64_t> records, std::size_t at) {
    const auto own = std::span(found).subspan(at, records.size());
    const bool hides = !origin.restriction->keeps_all();
    origin.volume->read_descriptions(origin.chunk, records, hides ? DescriptionParts::kAll : parts, own);
    for (Description& description : own) origin.restriction->drop_hidden(description);
  });
  return found;
}

std::vector<std::string> Database::titles(std::span<const std::uint64_t> ordinals) const {
  std::vector<std::string> found;
  found.reserve(ordinals.size());
  for (Description& each : descriptions(ordinals, DescriptionParts::kTitle))
    found.push_back(std::move(each.title));
  return found;
}

RecordSpan Database::span_of(std::uint64_t ordinal) const { return spans_of({&ordinal, 1}).front(); }

Description Database::description(std::uint64_t ordinal, DescriptionParts parts) const {
  return std::move(descriptions({&ordinal, 1}, parts).front());
}

std::string Database::title(std::uint64_t ordinal) const {
  return description(ordinal, DescriptionParts::kTitle).title;
}

std::uint64_t Database::features_of(std::uint64_t ordinal) const {
  return index_.chunks[index_.chunk_of_record(ordinal)].features;
}

std::vector<std::uint64_t> Database::bounds(std::size_t chunk, std::uint64_t first_ordinal,
                                            std::uint64_t count) const {
  const Origin& origin = origins_.at(chunk);
  std::vector<std::uint64_t> found(count + 1);
  origin.volume->read_bounds(origin.chunk, first_ordinal - index_.chunks[chunk].first_record, found);
  for (std::uint64_t& bound : found) bound += origin.letters_before;
  return found;
}

void Database::for_each_part(RecordSpan span, const std::function<void(const Part&)>& visit) const {
  std::uint64_t done = 0;
  for (std::size_t number = index_.chunk_of_letter(span.first_letter);
       done < span.length && number < index_.chunks.size(); ++number) {
    const Chunk& chunk = index_.chunks[number];
    const std::uint64_t first = span.first_letter + done - chunk.first_letter;
    if (first >= chunk.letters) continue;
    const std::uint64_t count = std::min(span.length - done, chunk.letters - first);
    visit({*origins_[number].volume, origins_[number].chunk, {first, count}, done});
    done += count;
  }
}

std::vector<LetterRun> Database::runs(RunKind kind, RecordSpan span) const {
  std::vector<LetterRun> found;
  for_each_part(span, [&](const Part& part) {
    for (LetterRun run : part.volume.runs(part.chunk, kind, part.span)) {
      run.first_letter += span.first_letter + part.before - part.span.first_letter;
      if (!found.empty() && found.back().code == run.code &&
          found.back().first_letter + found.back().length == run.first_letter) {
        found.back().length += run.length;
      } else {
        found.push_back(run);
      }
    }
  });
  return found;
}

std::vector<LetterRun> Database::ambiguities(RecordSpan span) const {
  return runs(RunKind::kAmbiguities, span);
}

std::vector<LetterRun> Database::masks(RecordSpan span) const { return runs(RunKind::kMasks, span); }

std::vector<Interval> Database::masks_of(std::uint64_t ordinal) const {
  if (!has_masks_) return {};
  const RecordSpan record = span_of(ordinal);
  std::vector<Interval> intervals;
  for (const LetterRun& run : masks(record)) {
    const std::uint64_t begin = run.first_letter - record.first_letter;
    intervals.push_back({begin, begin + run.length});
  }
  return intervals;
}

void Database::prepare(std::size_t chunk) const { origins_.at(chunk).volume->prepare(origins_[chunk].chunk); }

void Database::verify() const {
  tbb::parallel_for(std::size_t{0}, origins_.size(),
                    [&](std::size_t chunk) { origins_[chunk].volume->verify(origins_[chunk].chunk); });
}

}  // namespace shardblast
