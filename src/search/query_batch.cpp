#include "search/query_batch.hpp"

#include <algorithm>
#include <utility>

#include "search/program.hpp"
#include "support/fail.hpp"

namespace shardblast {

QueryReader::QueryReader(const std::filesystem::path& path, const SearchOptions& options, Notify notify)
    : name_(path == "-" ? "standard input" : path.string()),
      reader_(path, traits_of(options.program).queries,
              options.lcase_masking ? LetterCase::kKeep : LetterCase::kDrop),
      longest_(traits_of(options.program).queries == Molecule::kProtein ? kLongestProtein
                                                                        : kLongestNucleotideQuery),
      range_(options.query_loc),
      notify_(std::move(notify)) {}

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

QueryBatch QueryReader::next(BatchLimits limits) {
  constexpr std::size_t kMostTitleBytes = std::size_t{64} << 20;
  QueryBatch batch;
  std::uint64_t letters = 0;
  std::size_t title_bytes = 0;
  while (letters < limits.letters && batch.size() < limits.queries && title_bytes < kMostTitleBytes &&
         reader_.next_record()) {
    Query& query = batch.emplace_back(Query{.ordinal = count_++, .title = reader_.title()});
    query.length = reader_.read_record(query.letters, longest_);
    if (query.length == 0) {
      notify_(fmt::format("warning: {}: the query '{}' is empty", reader_.place(), identifier(query.title)));
    }
    choose_range(query);
    letters += query.letters.size();
    title_bytes += query.title.size();
  }
  if (count_ == 0) notify_(fmt::format("warning: {} is empty: there are no queries", name_));
  return batch;
}

}  // namespace shardblast
