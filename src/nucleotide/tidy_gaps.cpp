#include "nucleotide/tidy_gaps.hpp"

#include <algorithm>

#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using kernels::Step;

/// A run of pairs, from the alignment's start. Between two lies a gap in one sequence.
struct Block {
  std::int64_t query;
  std::int64_t subject;
  std::int64_t length;

  [[nodiscard]] std::int64_t diagonal() const { return subject - query; }
  /// The most pairs that fit from its start up to a later block.
  [[nodiscard]] std::int64_t room_before(const Block& later) const {
    return std::min(later.query - query, later.subject - subject);
  }
  void move_start(std::int64_t pairs) { query += pairs, subject += pairs, length -= pairs; }
};

using Blocks = std::vector<Block>;

/// A run this long is taken to be the true diagonal.
constexpr std::int64_t kLongRun = 12;

void append(Blocks& blocks, const Block& block) {
  if (!blocks.empty() && blocks.back().diagonal() == block.diagonal()) {
    blocks.back().length = block.query + block.length - blocks.back().query;
  } else {
    blocks.push_back(block);
  }
}

std::int64_t score_of(const Block& block, const Pairing& pairing) {
  std::int64_t score = 0;
  for (std::int64_t at = 0; at < block.length; ++at)
    score += (*pairing.matrix)[pairing.query[block.query + at]][pairing.subject[block.subject + at]];
  return score;
}

/// Long runs take over the exact matches on both sides of them, which joins the gaps that were among those.
Blocks grow_long_runs(Blocks blocks, const Pairing& pairing) {
  const auto matches = [&](const Block& block, std::int64_t offset) {
    const std::int64_t query = block.query + offset;
    const std::int64_t subject = block.subject + offset;
    // The first and last pairs are left alone.
    return query > 0 && subject > 0 && query + 1 < std::ssize(pairing.query) &&
           subject + 1 < std::ssize(pairing.subject) && pairing.query[query] < kPlainBases &&
           pairing.query[query] == pairing.subject[subject];
  };
  Blocks grown;
  for (auto next = blocks.begin(); next != blocks.end();) {
    Block block = *next++;
    if (block.length >= kLongRun) {
      while (matches(block, -1)) block.move_start(-1);
      while (!grown.empty() && grown.back().room_before(block) <= 0) grown.pop_back();
      if (!grown.empty()) grown.back().length = grown.back().room_before(block);
      while (matches(block, block.length)) ++block.length;
      for (; next != blocks.end(); ++next) {
        next->move_start(block.length - block.room_before(*next));
        if (next->length > 0) break;
      }
    }
    append(grown, block);
  }
  return grown;
}

/// Trades opposite gaps that lie close together for pairs.
Blocks cancel_close_gaps(const Blocks& blocks, const Pairing& pairing) {
  Blocks kept;
  for (const Block& block : blocks) {
    if (kept.size() > 1) {
      const Block middle = kept.back();
      const std::int64_t before = middle.diagonal() - kept[kept.size() - 2].diagonal();
      const std::int64_t after = block.diagonal() - middle.diagonal();
      const std::int64_t traded = std::min(std::abs(before), std::abs(after));
      const Block shifted{middle.query - (before < 0 ? traded : 0),
                          middle.subject - (before > 0 ? traded : 0), middle.length + traded};
      if (before * after < 0 && std::abs(before) + middle.length + std::abs(after) < kLongRun &&
          score_of(shifted, pairing) >= score_of(middle, pairing) - 2 * traded * pairing.gaps.extend) {
        kept.pop_back();
        append(kept, shifted);
      }
    }
    append(kept, block);
  }
  return kept;
}

}  // namespace

void tidy_gaps(Alignment& alignment, const LongPairing& whole) {
  if (alignment.path.size() < 2) return;
  const Point origin = alignment.begin;
  const Pairing pairing{whole.query.subspan(origin.query, alignment.end.query - origin.query),
                        whole.subject->letters(origin.subject, alignment.end.subject), whole.matrix,
                        whole.gaps};
  Blocks blocks;
  walk(alignment, [&](Point at, const kernels::Run& run) {
    if (run.step != Step::kPair) return;
    blocks.push_back({static_cast<std::int64_t>(at.query - origin.query),
                      static_cast<std::int64_t>(at.subject - origin.subject), run.length});
  });

  std::int64_t score = 0;
  kernels::Path path;
  Block last{};
  for (const Block& block : cancel_close_gaps(grow_long_runs(std::move(blocks), pairing), pairing)) {
    const std::int64_t query_only = block.query - last.query - last.length;
    const std::int64_t subject_only = block.subject - last.subject - last.length;
    kernels::append(path, {Step::kQueryOnly, static_cast<std::uint32_t>(query_only)});
    kernels::append(path, {Step::kSubjectOnly, static_cast<std::uint32_t>(subject_only)});
    kernels::append(path, {Step::kPair, static_cast<std::uint32_t>(block.length)});
    score += score_of(block, pairing) - (query_only + subject_only) * pairing.gaps.extend;
    last = block;
  }
  if (score < alignment.score) return;
  alignment.score = score;
  alignment.path = std::move(path);
}

}  // namespace shardblast
