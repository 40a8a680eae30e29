#include "query/reader.hpp"

#include <algorithm>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {

QueryReader::QueryReader(const QuerySource& source, const Settings& settings, Notify notify)
    : name_(source.path == "-" ? "standard input" : source.path.string()),
      reader_(source.path, settings.traits().queries,
              settings.lcase_masking ? LetterCase::kKeep : LetterCase::kDrop),
      longest_(settings.traits().queries == Molecule::kProtein ? kLongestProtein : kLongestNucleotideQuery),
      range_(settings.query_loc),
      notify_(std::move(notify)),
      first_(source.first) {
  if (source.part.count > 1) part_ = weigh_part(source, settings.traits().queries);
}

QueryReader::WeightRange QueryReader::weigh_part(const QuerySource& source, Molecule molecule) const {
  if (!reader_.extent())
    fail(Fault::kInput, "-query_part reads the queries twice, so they must be in a file, not {}", name_);
  SequenceReader reader(source.path, molecule, LetterCase::kDrop);
  std::uint64_t total = 0;
  for (std::vector<Letter> letters; reader.next_record(); letters.clear())
    total += reader.read_record(letters, longest_) + 1;
  const auto edge = [&](std::uint64_t part) {
    return total / source.part.count * part + total % source.part.count * part / source.part.count;
  };
  return {edge(source.part.number - 1), edge(source.part.number)};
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

void QueryReader::choose_range(Query& query) const {
  if (!range_ || query.length == 0) return;
  if (range_->first > query.length) {
    notify_(fmt::format("warning: {}: the query '{}' ends before -query_loc starts, so it has no hits",
                        reader_.place(), identifier(query.title)));
  }
  query.skipped = std::min(range_->first - 1, query.length);
  query.letters.resize(std::min(range_->last, query.length));
  query.letters.erase(query.letters.begin(),
                      query.letters.begin() + static_cast<std::ptrdiff_t>(query.skipped));
}

std::optional<Query> QueryReader::next_query() {
  while ((!part_ || weight_ < part_->end) && reader_.next_record()) {
    Query query{.ordinal = count_++, .title = reader_.title()};
    query.length = reader_.read_record(query.letters, longest_);
    const bool is_wanted = query.ordinal >= first_ && (!part_ || weight_ >= part_->begin);
    weight_ += query.length + 1;
    if (!is_wanted) continue;
    if (query.length == 0)
      notify_(fmt::format("warning: {}: the query '{}' is empty", reader_.place(), identifier(query.title)));
    choose_range(query);
    if (query.letters.size() > longest_in_memory_) {
      fail(Fault::kMemory,
           "{}: a query of {} letters does not fit, only one of {}; raise -gpu_memory or -host_memory",
           reader_.place(), query.letters.size(), longest_in_memory_);
    }
    return query;
  }
  return std::nullopt;
}

QueryBatch QueryReader::next(std::uint64_t most_letters, std::uint64_t most_queries) {
  constexpr std::size_t kMostTitleBytes = std::size_t{64} << 20;
  QueryBatch batch;
  std::uint64_t letters = 0;
  std::size_t title_bytes = 0;
  while (letters < most_letters && batch.size() < most_queries && title_bytes < kMostTitleBytes) {
    std::optional<Query> query = next_query();
    if (!query) break;
    letters += query->letters.size();
    title_bytes += query->title.size();
    batch.push_back(std::move(*query));
  }
  if (count_ == 0 && !part_) notify_(fmt::format("warning: {} is empty: there are no queries", name_));
  return batch;
}

}  // namespace shardblast
