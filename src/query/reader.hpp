#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scoring/query_profile.hpp"
#include "sequence/sequence_reader.hpp"
#include "settings/settings.hpp"
#include "shardblast/searcher.hpp"

namespace shardblast {

struct Query {
  std::uint64_t ordinal = 0;
  std::uint64_t length = 0;
  std::uint64_t skipped = 0;  ///< letters before those that -query_loc chose
  std::string title;
  std::vector<Letter> letters;  ///< those to search, with kLowerCase where -lcase_masking masks them
  QueryProfile profile;         ///< of those letters
  ProfileRound round;
};

using QueryBatch = std::vector<Query>;

/// In a query of msa, the letter between two chains of a complex.
inline constexpr Letter kChainBreak = kPadding;

/// Not a profile or an alignment.
inline bool reads_sequences(const Settings& settings) {
  return !settings.profile || settings.profile->queries == QueryKind::kSequences;
}

class QuerySource {
 public:
  virtual ~QuerySource() = default;

  /// Ends with the query that reaches a limit, or after which a pipe goes quiet. Empty at the end.
  virtual QueryBatch next(std::uint64_t most_letters, std::uint64_t most_queries) = 0;
  /// Whether the sender may be waiting for the answers to that batch.
  [[nodiscard]] virtual bool is_quiet() const { return false; }
  /// Those since the last call.
  virtual std::vector<std::string> take_warnings() = 0;
  /// Skipped ones included.
  [[nodiscard]] virtual std::uint64_t queries_read() const = 0;
  /// Estimates; nothing for a pipe.
  [[nodiscard]] virtual std::optional<double> share_read() const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> bytes_left() const = 0;
};

class QueryReader final : public QuerySource {
 public:
  /// Those before the ordinal `first` are skipped.
  QueryReader(const Queries& source, std::uint64_t first, const Settings& settings);

  /// A longer query is an error that asks for more memory.
  void limit_length(std::uint64_t letters) { longest_in_memory_ = letters; }

  QueryBatch next(std::uint64_t most_letters, std::uint64_t most_queries) override;
  [[nodiscard]] bool is_quiet() const override { return is_quiet_; }
  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }
  [[nodiscard]] std::uint64_t queries_read() const override { return count_; }
  [[nodiscard]] std::optional<double> share_read() const override;
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const override;

 private:
  /// Parts are cut by weight: a query's letters, and one.
  struct WeightRange {
    std::uint64_t begin;
    std::uint64_t end;
  };

  [[nodiscard]] WeightRange weigh_part(const Queries& source, Molecule molecule) const;
  std::optional<Query> next_query();
  void read_letters(Query& query);

  std::string name_;
  SequenceReader reader_;
  std::size_t longest_;
  std::uint64_t longest_in_memory_ = UINT64_MAX;
  Range range_;
  std::vector<std::string> warnings_;
  std::uint64_t first_;
  bool reads_complexes_;
  std::optional<WeightRange> part_;
  std::uint64_t count_ = 0;
  std::uint64_t weight_ = 0;
  bool is_quiet_ = false;
  std::optional<std::chrono::steady_clock::time_point> last_batch_;
};

}  // namespace shardblast
