#include "query/reader.hpp"

#include <algorithm>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Passes up to `most` of the record's letters, and returns how many.
std::uint64_t skip_letters(SequenceReader& reader, std::uint64_t most) {
  constexpr std::uint64_t kAtOnce = 1 << 20;
  std::uint64_t skipped = 0;
  std::vector<Letter> letters;
  while (const std::size_t count = reader.read_letters(letters, std::min(most - skipped, kAtOnce))) {
    skipped += count;
    letters.clear();
  }
  return skipped;
}

}  // namespace

QueryReader::QueryReader(const Queries& source, std::uint64_t first, const Settings& settings)
    : name_(source.file == "-" ? "standard input" : source.file.string()),
      reader_({source.file, source.text}, settings.traits().queries,
              settings.lcase_masking ? LetterCase::kKeep : LetterCase::kDrop),
      longest_(settings.traits().queries == Molecule::kProtein ? kLongestProtein : kLongestNucleotideQuery),
      range_(settings.query_loc.value_or(Range{1, UINT64_MAX})),
      first_(first),
      reads_complexes_(settings.profile && settings.profile->msa) {
  if (reads_complexes_) reader_.read_as(':', kChainBreak);
  if (source.part == 0 || source.part > source.parts)
    fail(Fault::kInput, "-query_part cannot be '{}/{}'; it takes I/N, with I from 1 to N", source.part,
         source.parts);
  if (source.parts > 1) part_ = weigh_part(source, settings.traits().queries);
}

QueryReader::WeightRange QueryReader::weigh_part(const Queries& source, Molecule molecule) const {
  if (!reader_.extent())
    fail(Fault::kInput, "-query_part reads the queries twice, so they must be in a file, not {}", name_);
  SequenceReader reader({source.file, source.text}, molecule, LetterCase::kDrop);
  if (reads_complexes_) reader.read_as(':', kChainBreak);
  std::uint64_t total = 0;
  while (reader.next_record()) total += skip_letters(reader, UINT64_MAX) + 1;
  const auto edge = [&](std::uint64_t part) {
    return total / source.parts * part + total % source.parts * part / source.parts;
  };
  return {edge(source.part - 1), edge(source.part)};
}

std::optional<double> QueryReader::share_read() const {
  const auto ratio = [](std::uint64_t done, std::uint64_t left) {
    return static_cast<double>(done) / static_cast<double>(std::max<std::uint64_t>(done + left, 1));
  };
  if (part_) return ratio(weight_ - std::min(weight_, part_->begin), bytes_left().value_or(0));
  const auto extent = reader_.extent();
  return extent ? std::optional(ratio(extent->read, extent->left)) : std::nullopt;
}

std::optional<std::uint64_t> QueryReader::bytes_left() const {
  if (part_) return part_->end - std::clamp(weight_, part_->begin, part_->end);
  const auto extent = reader_.extent();
  return extent ? std::optional(extent->left) : std::nullopt;
}

/// Holds only what -query_loc chooses, and no more than fits.
void QueryReader::read_letters(Query& query) {
  query.skipped = skip_letters(reader_, range_.first - 1);
  const std::uint64_t most = std::min<std::uint64_t>(longest_, longest_in_memory_);
  reader_.read_letters(query.letters, std::min(range_.last - range_.first, most) + 1);
  if (query.letters.size() > longest_)
    fail(Fault::kInput, "{}: the sequence is longer than the limit of {} letters", reader_.place(), longest_);
  if (query.letters.size() > most) {
    fail(Fault::kMemory, "{}: a query of over {} letters does not fit; raise -gpu_memory or -host_memory",
         reader_.place(), most);
  }
  query.length = query.skipped + query.letters.size() + skip_letters(reader_, UINT64_MAX);
  if (!query.letters.empty()) return;
  warnings_.push_back(
      fmt::format("warning: {}: the query '{}' {}", reader_.place(), identifier(query.title),
                  query.length == 0 ? "is empty" : "ends before -query_loc starts, so it has no hits"));
}

std::optional<Query> QueryReader::next_query() {
  while ((!part_ || weight_ < part_->end) && reader_.next_record()) {
    if (count_++ < first_ || (part_ && weight_ < part_->begin)) {
      weight_ += skip_letters(reader_, UINT64_MAX) + 1;
      continue;
    }
    Query query{.ordinal = count_ - 1, .title = reader_.title()};
    read_letters(query);
    weight_ += query.length + 1;
    return query;
  }
  return std::nullopt;
}

QueryBatch QueryReader::next(std::uint64_t most_letters, std::uint64_t most_queries) {
  const std::uint64_t most_title_bytes = 256 * most_queries;
  QueryBatch batch;
  std::uint64_t letters = 0;
  std::size_t title_bytes = 0;
  // The dearer a batch is, the longer it pays to wait for a fuller one.
  using std::chrono::milliseconds;
  const auto now = std::chrono::steady_clock::now();
  const auto patience =
      std::clamp(std::chrono::duration_cast<milliseconds>(now - last_batch_.value_or(now)) / 2,
                 milliseconds(100), milliseconds(60'000));
  is_quiet_ = false;
  while (!is_quiet_ && letters < most_letters && batch.size() < most_queries &&
         title_bytes < most_title_bytes) {
    std::optional<Query> query = next_query();
    if (!query) break;
    letters += query->letters.size();
    title_bytes += query->title.size();
    batch.push_back(std::move(*query));
    is_quiet_ = !reader_.next_record_arrives(patience);
  }
  last_batch_ = std::chrono::steady_clock::now();
  if (auto warning = reader_.take_warning()) warnings_.push_back(std::move(*warning));
  if (count_ == 0 && !part_)
    warnings_.push_back(fmt::format("warning: {} is empty: there are no queries", name_));
  return batch;
}

}  // namespace shardblast
