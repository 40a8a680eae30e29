#include "database/database.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "database/hdf5/volume.hpp"
#include "database/search_path.hpp"

namespace shardblast {

Database::Database(const std::filesystem::path& names, std::optional<Molecule> wanted, const Notify& notify) {
  const FoundDatabases found = find_databases(names.string(), wanted);
  index_.molecule = found.molecule;
  std::vector<std::pair<std::filesystem::path, std::unique_ptr<Volume>>> opened;
  for (const std::filesystem::path& name : found.names) {
    opened.emplace_back(name, open_hdf5_volume(name, found.molecule, notify));
    index_.title += (opened.size() == 1 ? "" : "; ") + opened.back().second->index().title;
  }
  // BLAST+ numbers the records in this order, and ordinals break ties.
  std::ranges::stable_sort(opened, {}, [](const auto& each) { return each.first.filename().string(); });
  for (auto& [name, volume] : opened) add(name, std::move(volume));
}

void Database::add(const std::filesystem::path& name, std::unique_ptr<Volume> volume) {
  const Index& own = volume->index();
  names_.push_back(name);
  has_masks_ = has_masks_ || own.has(kHasMasks);
  std::ranges::copy(volume->files(), std::back_inserter(files_));
  index_.created = std::max(index_.created, own.created);
  index_.longest = std::max(index_.longest, own.longest);
  index_.format_version = std::max(index_.format_version, own.format_version);
  const std::uint64_t letters_before = index_.letters();
  for (std::size_t chunk = 0; chunk < own.chunks.size(); ++chunk) {
    origins_.push_back({volume.get(), chunk, letters_before});
    index_.add(own.chunks[chunk]);
  }
  volumes_.push_back(std::move(volume));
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
    origin.volume->read_descriptions(origin.chunk, records, parts,
                                     std::span(found).subspan(at, records.size()));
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
