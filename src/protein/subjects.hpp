// Protein subjects as the final alignments need them. Many queries meet the same ones.
#pragma once

#include <tbb/spin_mutex.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "database/database.hpp"
#include "scoring/composition.hpp"

namespace shardblast {

class Shard;
namespace kernels {
class Backend;
}

/// A subject, or a part of one, as a matrix is adjusted to it.
class SegMasked {
 public:
  /// The letters must outlive it.
  explicit SegMasked(Letters letters);

  [[nodiscard]] bool has_masks() const { return !masked_.empty(); }
  [[nodiscard]] Letters letters() const { return has_masks() ? masked_ : plain_; }
  [[nodiscard]] const Composition& composition() const { return composition_; }

 private:
  Letters plain_;
  std::vector<Letter> masked_;
  Composition composition_;
};

class ProteinSubject {
 public:
  ProteinSubject(std::uint64_t ordinal, std::vector<Letter> letters, std::vector<Interval> masks)
      : ordinal_(ordinal), letters_(std::move(letters)), masks_(std::move(masks)) {}

  [[nodiscard]] std::uint64_t ordinal() const { return ordinal_; }
  [[nodiscard]] Letters letters() const { return letters_; }
  /// They start no hit.
  [[nodiscard]] const std::vector<Interval>& masks() const { return masks_; }
  /// Safe from many threads.
  [[nodiscard]] const SegMasked& seg_masked() const;

 private:
  std::uint64_t ordinal_;
  std::vector<Letter> letters_;
  std::vector<Interval> masks_;
  mutable std::once_flag once_;
  mutable std::optional<SegMasked> seg_masked_;
};

/// Takes subjects from the rank's own slabs if they are there, and else from the database. Keeps the last
/// ones, as far as its room goes. Safe from many threads, once the shard has been scanned.
class ProteinSubjects {
 public:
  using List = std::vector<std::shared_ptr<const ProteinSubject>>;

  ProteinSubjects(const Database& database, const Shard& shard, std::uint64_t room);
  ~ProteinSubjects();

  [[nodiscard]] List fetch(std::span<const std::uint64_t> ordinals, kernels::Backend& backend) const;

 private:
  struct Slot {
    tbb::spin_mutex mutex;
    std::shared_ptr<const ProteinSubject> subject;
  };

  /// The ordinals ascend.
  [[nodiscard]] List read(std::span<const std::uint64_t> ordinals, kernels::Backend& backend) const;
  void keep(const std::shared_ptr<const ProteinSubject>& subject) const;

  const Database& database_;
  const Shard& shard_;
  mutable std::vector<Slot> slots_;
  mutable std::atomic<std::int64_t> room_;
};

/// The stretches between a subject's masks, in order, where words may lie. `strand` is 0 for a protein; for
/// DNA they count the residues of that strand's frames. As in BLAST+, a mask's last letter is free.
std::vector<Interval> unmasked_stretches(std::span<const Interval> masks, std::uint64_t length, int strand);

}  // namespace shardblast
