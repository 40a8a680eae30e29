// The last step: hits are unpacked, given their titles, and handed over as results or as text.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "output/format.hpp"
#include "search/final_cut.hpp"
#include "search/title_cache.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

class Delivery {
 public:
  /// `room` bounds the titles, the unpacked hits and the text that are held at once.
  Delivery(const Settings& settings, const Database& database, std::uint64_t room, std::uint32_t threads);

  /// For -subject_loc: positions and lengths are to be those of these records, of which `skipped` letters
  /// come before the searched part.
  void place_in(const Database& whole_subjects, std::uint64_t skipped) {
    whole_subjects_ = &whole_subjects;
    subject_skipped_ = skipped;
  }

  /// In order, on this thread.
  void hand_over(std::span<const QueryHits> queries, const std::function<void(const QueryResult&)>& take);
  /// Formats in parallel. `write` gets the text in order, from one thread at a time. The format counts the
  /// queries from `first_ordinal`.
  void write(std::span<const QueryHits> queries, const Format& format,
             const std::function<void(std::string_view)>& write, std::uint64_t first_ordinal = 0);
  /// Reads at once the titles for several such calls.
  void expect_titles(std::span<const QueryHits> queries);

 private:
  struct Run {
    std::span<const QueryHits> queries;
    bool is_streamed = false;  ///< one query, whose text is too long to hold
    std::string text;
  };

  Run take_run(std::span<const QueryHits>& queries) const;
  [[nodiscard]] std::vector<QueryResult> unpack(std::span<const QueryHits> queries) const;
  [[nodiscard]] QueryResult without_hits(const QueryHits& query) const;
  [[nodiscard]] std::vector<Hit> unpack_hits(std::span<const Candidate> packed, const Query& query) const;
  void stream(const QueryHits& query, const Format& format, std::uint64_t first_ordinal,
              const std::function<void(std::string_view)>& write) const;

  const Settings& settings_;
  const Database* whole_subjects_ = nullptr;
  std::uint64_t subject_skipped_ = 0;
  TitleCache titles_;
  GeneticCode code_;
  std::size_t runs_at_once_;
  std::uint64_t room_for_run_;
};

}  // namespace shardblast
