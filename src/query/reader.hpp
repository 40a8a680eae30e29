#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sequence/sequence_reader.hpp"
#include "settings/settings.hpp"

namespace shardblast {

struct Query {
  std::uint64_t ordinal = 0;
  std::uint64_t length = 0;
  std::uint64_t skipped = 0;  ///< letters before those that -query_loc chose
  std::string title;
  std::vector<Letter> letters;  ///< those to search, with kLowerCase where -lcase_masking masks them
};

using QueryBatch = std::vector<Query>;

/// -query_part: one of `count` runs of queries with about equal letters, from 1.
struct QueryPart {
  std::uint32_t number = 1;
  std::uint32_t count = 1;
};

struct QuerySource {
  std::filesystem::path path;
  QueryPart part;
  /// The ordinal to start from, after a checkpoint.
  std::uint64_t first = 0;
};

class QueryReader {
 public:
  QueryReader(const QuerySource& source, const Settings& settings, Notify notify);

  /// A longer query is an error that asks for more memory.
  void limit_length(std::uint64_t letters) { longest_in_memory_ = letters; }
  /// Ends with the query that reaches a limit. Empty at the end.
  QueryBatch next(std::uint64_t most_letters, std::uint64_t most_queries);

  /// Skipped ones included.
  [[nodiscard]] std::uint64_t queries_read() const { return count_; }
  /// Estimates; nothing for a pipe.
  [[nodiscard]] std::optional<double> share_read() const;
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

 private:
  /// Parts are cut by weight: a query's letters, and one.
  struct WeightRange {
    std::uint64_t begin;
    std::uint64_t end;
  };

  [[nodiscard]] WeightRange weigh_part(const QuerySource& source, Molecule molecule) const;
  std::optional<Query> next_query();
  void choose_range(Query& query) const;

  std::string name_;
  SequenceReader reader_;
  std::size_t longest_;
  std::uint64_t longest_in_memory_ = UINT64_MAX;
  std::optional<Range> range_;
  Notify notify_;
  std::uint64_t first_;
  std::optional<WeightRange> part_;
  std::uint64_t count_ = 0;
  std::uint64_t weight_ = 0;
};

}  // namespace shardblast
