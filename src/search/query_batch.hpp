#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sequence/sequence_reader.hpp"

namespace shardblast {

struct Query {
  std::uint64_t ordinal = 0;
  std::uint64_t length = 0;
  std::uint64_t skipped = 0;  ///< letters before those that -query_loc chose
  std::string title;
  std::vector<Letter> letters;  ///< those to search, with kLowerCase where -lcase_masking masks them
};

void members(Query& query, auto& visit) {
  visit(query.ordinal, query.length, query.skipped, query.title, query.letters);
}

using QueryBatch = std::vector<Query>;

struct BatchLimits {
  std::uint64_t letters;
  std::size_t queries;
};

class QueryReader {
 public:
  QueryReader(const std::filesystem::path& path, const SearchOptions& options, Notify notify);

  /// Ends with the query that reaches a limit. Empty at the end of the file.
  QueryBatch next(BatchLimits limits);

 private:
  void choose_range(Query& query) const;

  std::string name_;
  SequenceReader reader_;
  std::size_t longest_;
  std::optional<Range> range_;
  Notify notify_;
  std::uint64_t count_ = 0;
};

}  // namespace shardblast
