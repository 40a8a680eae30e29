#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/protein_scan/contract.hpp"
#include "search/candidate.hpp"

namespace shardblast {

/// Which of a softly masked query's two scans found a candidate; see scans_twice().
enum class Masking { kMasked, kUnmasked };

/// A rank's candidates during a scan: for each query the `k` surest so far, and those whose hope beats the
/// last of them. Many threads may add at once, to different queries.
class Shortlist {
 public:
  struct Rules {
    std::size_t k = 1;
    bool scans_twice = false;
    bool is_alone = true;  ///< no other rank has a part of the database
    std::uint64_t room = UINT64_MAX;
    std::uint64_t room_for_one_query = UINT64_MAX;
  };
  /// Makes one candidate of all the parts of a pair. One with the default key is dropped.
  using Join = std::function<Candidate(std::size_t query, std::span<const Candidate> parts)>;
  /// A candidate, and the list that it belongs in.
  struct Entry {
    std::uint64_t query = 0;
    Masking masking = Masking::kMasked;
    Candidate candidate;
  };

  /// A part in few bytes, of a subject whose other parts all come in the same scan.
  struct HeldPart {
    double evalue = 0;
    kernels::ScoredPair pair{};
    bool has_others = false;  ///< the shortlist's to find out
  };

  Shortlist(std::size_t queries, const Rules& rules, Join join);

  void add(std::size_t query, Candidate candidate, Masking masking = Masking::kMasked);
  /// Some of what is known of a pair. If its record spans pieces, other ranks may know more.
  void add_part(std::size_t query, Candidate part, bool spans_pieces, Masking masking = Masking::kMasked);
  /// Keeps a part until release_held().
  void hold(std::size_t query, const HeldPart& part, Masking masking = Masking::kMasked);
  /// A key that `k` candidates have reached, once there is one.
  [[nodiscard]] std::optional<HitOrder> bar(std::size_t query) const;

  /// Makes bar() the key of the k-th so far; it otherwise lags behind.
  void raise_bar(std::size_t query);

  // These are for times when no thread adds.

  /// Adds the held parts, but first drops those that cannot make the cut, which of reads is most. A
  /// subject's only part must be what Join would make of it, and have no hope.
  void release_held(const std::function<Candidate(const HeldPart&)>& to_part);
  /// Joins and adds the parts of the records before this one, but for those that other ranks share.
  void settle(std::uint64_t finished_before = UINT64_MAX);
  /// If the room is used up, gives up the later queries, which the search then scans again.
  void make_room();
  /// Those not given up. What is added for another is ignored.
  [[nodiscard]] std::size_t queries() const { return lists_.size() / scans(); }

  // For first_cut():
  void keep_queries(std::size_t count);
  std::vector<Entry> take_shared_parts();
  CandidateLists take(Masking masking);
  [[nodiscard]] const Rules& rules() const { return rules_; }

 private:
  struct List {
    std::vector<Candidate> whole;
    std::vector<Candidate> parts;
    std::vector<Candidate> shared_parts;
    std::vector<HeldPart> held;
    std::size_t pruned_size = 0;
    std::optional<HitOrder> bar;

    /// About what they may become.
    [[nodiscard]] std::uint64_t held_bytes() const { return held.capacity() * sizeof(Candidate); }
    [[nodiscard]] std::uint64_t bytes() const {
      return bytes_of(whole) + bytes_of(parts) + bytes_of(shared_parts) + held_bytes();
    }
  };

  [[nodiscard]] std::size_t scans() const { return rules_.scans_twice ? 2 : 1; }
  [[nodiscard]] std::size_t place_of(std::size_t query, Masking masking) const {
    return query * scans() + static_cast<std::size_t>(masking);
  }
  std::atomic<std::uint64_t>& count_for(const List& list) {
    return bytes_[(&list - lists_.data()) / 16 % bytes_.size()].count;
  }
  [[nodiscard]] std::uint64_t bytes() const;
  void add_whole(List& list, Candidate candidate);
  void prune(List& list);

  Rules rules_;
  Join join_;
  std::vector<List> lists_;
  /// Of the lists, in several counts so that threads seldom share one.
  struct alignas(64) Bytes {
    std::atomic<std::uint64_t> count = 0;
  };
  std::array<Bytes, 64> bytes_;
};

}  // namespace shardblast
