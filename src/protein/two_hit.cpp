#include "protein/two_hit.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>
#include <tuple>

#include "align/gapless.hpp"
#include "align/hsp_rules.hpp"
#include "sequence/translation.hpp"

namespace shardblast {
namespace {

/// A word is a number in this base.
constexpr unsigned kBase = kPadding + 1;
/// Short lists are copied at a fixed length and then cut, since a loop would be mispredicted at its end.
constexpr std::size_t kCopiedAtOnce = 8;
constexpr std::size_t kWordsAtOnce = 128;

/// Lists the words that score at least the threshold against a word of the query.
class Neighbourhood {
 public:
  Neighbourhood(const Profile& query, const SeedRules& rules) : query_(query), rules_(rules) {
    rankings_.reserve(query.rows.all().size());
    for (const ScoreRow& row : query.rows.all())
      rankings_.emplace_back(std::span(row).first<kProteinLetters>());
  }

  /// Writes from `out` on, and may spoil kMatrixSize entries past the end that it returns. The word itself
  /// always counts.
  std::uint16_t* list(std::size_t start, std::uint16_t* out) const {
    int slack = -rules_.threshold;
    int own_score = 0;
    unsigned own = 0;
    for (std::size_t at = start; at < start + rules_.word_size; ++at) {
      slack += ranking(at).best;
      own_score += query_[at][query_.letters[at]];
      own = own * kBase + query_.letters[at];
    }
    if (own_score < rules_.threshold) *out++ = static_cast<std::uint16_t>(own);
    if (slack < 0) return out;
    const Ranking& first = ranking(start);
    const Ranking& second = ranking(start + 1);
    if (rules_.word_size == 2) return list_pairs(first, second, 0, slack, out);
    const Ranking& third = ranking(start + 2);
    for (int place = 0, end = first.count(slack); place < end; ++place) {
      out = list_pairs(second, third, first.letters[place], slack - first.losses[place], out);
    }
    return out;
  }

 private:
  /// The letters by their score in one row, best first.
  struct Ranking {
    explicit Ranking(std::span<const std::int16_t> row)
        : best(std::ranges::max(row)), within(best - std::ranges::min(row) + 1) {
      for (const int score : row) ++within[best - score];
      std::partial_sum(within.begin(), within.end(), within.begin());
      std::vector<std::uint8_t> ends = within;
      for (int b = 0; b < kProteinLetters; ++b) {
        const int place = --ends[best - row[b]];
        letters[place] = static_cast<std::uint16_t>(b);
        losses[place] = best - row[b];
      }
    }

    int best;
    std::array<std::uint16_t, kMatrixSize> letters{};
    std::array<int, kMatrixSize> losses{};  ///< against the best
    std::vector<std::uint8_t> within;       ///< how many lose at most so much

    [[nodiscard]] int count(int slack) const {
      return within[std::min<std::size_t>(slack, within.size() - 1)];
    }
  };

  [[nodiscard]] const Ranking& ranking(std::size_t at) const {
    return rankings_[&query_[at] - query_.rows.all().data()];
  }

  static std::uint16_t* list_pairs(const Ranking& first, const Ranking& last, unsigned prefix, int slack,
                                   std::uint16_t* out) {
    const auto endings = last.letters;
    for (int place = 0, end = first.count(slack); place < end; ++place) {
      const unsigned stem = (prefix * kBase + first.letters[place]) * kBase;
      for (int at = 0; at < kMatrixSize; ++at) out[at] = static_cast<std::uint16_t>(stem + endings[at]);
      out += last.count(slack - first.losses[place]);
    }
    return out;
  }

  Profile query_;
  SeedRules rules_;
  std::vector<Ranking> rankings_;  ///< of each row
};

/// The subject position from which a hit on a diagonal starts afresh: a window after its last hit, or with
/// kExtended, where its last extension stopped.
using Diagonal = std::uint32_t;
constexpr Diagonal kExtended = 1U << 31;

Alignment gapless_at(Point hit, int begin, int end, int score) {
  return {.score = score,
          .begin = {hit.query + begin, hit.subject + begin},
          .end = {hit.query + end, hit.subject + end}};
}

/// Extends the second of two hits, to the right only if it reaches the first on the left. Inlined, it would
/// take the registers of the loop over all hits.
[[gnu::noinline]] void extend_hit(const Profile& whole_query, Letters subject, Point hit,
                                  const SeedRules& rules, int cutoff, Diagonal& diagonal,
                                  std::vector<Alignment>& found) {
  const Profile query = whole_query;
  const auto score = [&](std::int64_t offset) {
    return query[hit.query + offset][subject[hit.subject + offset]];
  };
  const auto word_size = static_cast<int>(rules.word_size);
  const auto here = static_cast<int>(hit.subject);

  GaplessWalk word{.x_drop = std::numeric_limits<std::int16_t>::max()};
  word.go(word_size, score);
  const int middle = word.length;  // the end of the word's best prefix
  GaplessWalk left{.x_drop = rules.x_drop};
  left.go(static_cast<int>(std::min(hit.query, hit.subject)) + middle,
          [&](int step) { return score(middle - 1 - step); });
  const int begin = middle - left.length;

  const bool reaches_first = here + begin <= static_cast<int>(diagonal) - rules.window + word_size;
  diagonal = here + rules.window;
  GaplessWalk right{.x_drop = rules.x_drop, .best = left.best, .floor = 0};
  if (reaches_first) {
    right.go(static_cast<int>(std::min(query.size() - hit.query, subject.size() - hit.subject)) - middle,
             [&](int step) { return score(middle + step); });
    diagonal = kExtended | (here + middle + right.steps - (word_size - 1));
  }
  if (right.best >= cutoff) found.push_back(gapless_at(hit, begin, middle + right.length, right.best));
}

/// Extends a hit both ways from its word's best stretch.
void extend_single_hit(const Profile& query, Letters subject, Point hit, const SeedRules& rules, int cutoff,
                       Diagonal& diagonal, std::vector<Alignment>& found) {
  const auto score = [&](std::int64_t offset) {
    return query[hit.query + offset][subject[hit.subject + offset]];
  };
  const auto word_size = static_cast<int>(rules.word_size);
  int best = 0;
  int begin = 0;
  int end = 0;
  for (int offset = 0, from = 0, sum = 0; offset < word_size; ++offset) {
    sum += score(offset);
    if (sum > best) best = sum, begin = from, end = offset + 1;
    if (sum <= 0) sum = 0, from = offset + 1;
  }
  GaplessWalk left{.x_drop = rules.x_drop, .best = best};
  left.go(static_cast<int>(std::min(hit.query, hit.subject)) + begin,
          [&](int step) { return score(begin - 1 - step); });
  GaplessWalk right{.x_drop = rules.x_drop, .best = left.best, .floor = 0};
  right.go(static_cast<int>(std::min(query.size() - hit.query, subject.size() - hit.subject)) - end,
           [&](int step) { return score(end + step); });
  diagonal = std::max(0, static_cast<int>(hit.subject) + end + right.steps - (word_size - 1));
  if (right.best >= cutoff)
    found.push_back(gapless_at(hit, begin - left.length, end + right.length, right.best));
}

}  // namespace

std::vector<Interval> unmasked_stretches(std::span<const Interval> masks, std::uint64_t length, int strand) {
  std::vector<Interval> stretches{{0, length}};
  for (const Interval& mask : masks) {
    stretches.back().end = mask.begin;
    stretches.push_back({mask.end - 1, length});
  }
  if (strand == 0) return stretches;
  const std::uint64_t residues = frame_length(length, 1);
  for (auto& [begin, end] : stretches) {
    std::tie(begin, end) =
        strand > 0 ? std::pair(begin / 3, end / 3) : std::pair(residues - end / 3, residues - begin / 3);
  }
  if (strand < 0) std::ranges::reverse(stretches);
  return stretches;
}

WordSeeder::WordSeeder(const Profile& masked_query, const SeedRules& rules)
    : rules_(rules), first_position_(kBase * kBase * (rules.word_size == 2 ? 1 : kBase) + 1) {
  const Neighbourhood neighbourhood(masked_query, rules);
  std::vector<std::uint16_t> words;
  std::vector<std::size_t> first_word{0};
  for (std::size_t at = 0, count = 0; at + rules.word_size <= masked_query.size(); ++at) {
    const Letters word = masked_query.letters.subspan(at, rules.word_size);
    if (std::ranges::count(word, residue('X')) == 0) {
      const std::size_t room = count + first_position_.size() + kMatrixSize;
      if (words.size() < room) words.resize(2 * room);
      count = neighbourhood.list(at, &words[count]) - words.data();
    }
    first_word.push_back(count);
  }
  words.resize(first_word.back());
  for (const std::uint16_t word : words) ++first_position_[word];
  std::partial_sum(first_position_.begin(), first_position_.end(), first_position_.begin());
  positions_.resize(words.size() + kCopiedAtOnce);
  for (std::size_t at = first_word.size() - 1; at-- > 0;) {
    for (std::size_t index = first_word[at]; index < first_word[at + 1]; ++index) {
      positions_[--first_position_[words[index]]] = static_cast<std::uint32_t>(at);
    }
  }
}

struct WordSeeder::Hits {
  std::vector<std::uint32_t> query;
  std::vector<std::uint32_t> subject;
  std::size_t count = 0;
};

void WordSeeder::look_up(Letters subject, std::size_t from, std::size_t words, Hits& hits) const {
  const std::size_t word_size = rules_.word_size;
  const unsigned first_weight = word_size == 2 ? 0 : kBase * kBase;
  // The lists are all found first, so that their cache misses overlap.
  std::array<std::uint32_t, kWordsAtOnce> firsts;
  std::array<std::uint32_t, kWordsAtOnce> sizes;
  std::size_t count = 0;
  for (std::size_t at = 0; at < words; ++at) {
    const Letters letters = subject.subspan(from + at, word_size);
    const unsigned word = letters[0] * first_weight + letters[word_size - 2] * kBase + letters.back();
    firsts[at] = first_position_[word];
    sizes[at] = first_position_[word + 1] - firsts[at];
    count += sizes[at];
    __builtin_prefetch(&positions_[firsts[at]]);
  }
  hits.count = count;
  hits.query.resize(std::max(hits.query.size(), count + kCopiedAtOnce));
  hits.subject.resize(hits.query.size());

  const std::uint32_t* positions = positions_.data();
  std::uint32_t* in_query = hits.query.data();
  std::uint32_t* in_subject = hits.subject.data();
  for (std::size_t at = 0; at < words; ++at) {
    const std::size_t size = sizes[at];
    std::size_t done = 0;
    do {
      std::memcpy(in_query + done, positions + firsts[at] + done, kCopiedAtOnce * sizeof *positions);
      std::fill_n(in_subject + done, kCopiedAtOnce, static_cast<std::uint32_t>(from + at));
      done += kCopiedAtOnce;
    } while (done < size);
    in_query += size;
    in_subject += size;
  }
}

std::vector<Alignment> WordSeeder::find(const Profile& query, Letters subject, int cutoff) const {
  return find(query, subject, cutoff, std::array{Interval{0, subject.size()}});
}

std::vector<Alignment> WordSeeder::find(const Profile& query, Letters subject, int cutoff,
                                        std::span<const Interval> stretches) const {
  thread_local Hits hits;
  const auto window = static_cast<std::uint32_t>(rules_.window);
  const std::uint32_t second_hit_range = window - std::min(window, rules_.word_size);
  std::vector<Diagonal> diagonals(query.size() + subject.size());
  Diagonal* const main_diagonal = diagonals.data() + query.size();
  std::vector<Alignment> found;
  const auto for_each_hit = [&](const auto& visit) {
    for (const auto& [begin, end] : stretches) {
      for (std::size_t from = begin; from + rules_.word_size <= end; from += kWordsAtOnce) {
        look_up(subject, from, std::min(kWordsAtOnce, end + 1 - rules_.word_size - from), hits);
        const std::uint32_t* in_subject = hits.subject.data();
        for (const std::uint32_t in_query : std::span(hits.query).first(hits.count)) {
          const std::uint32_t here = *in_subject++;
          visit(in_query, here, main_diagonal[std::ptrdiff_t{here} - in_query]);
        }
      }
    }
  };
  if (window == 0) {
    for_each_hit([&](std::uint32_t in_query, std::uint32_t here, Diagonal& diagonal) {
      if (here >= diagonal)
        extend_single_hit(query, subject, {in_query, here}, rules_, cutoff, diagonal, found);
    });
  } else {
    for_each_hit([&](std::uint32_t in_query, std::uint32_t here, Diagonal& diagonal) {
      const Diagonal state = diagonal;
      if (state - here - 1 < second_hit_range) {
        extend_hit(query, subject, {in_query, here}, rules_, cutoff, diagonal, found);
      } else {
        diagonal = state ^ ((state ^ (here + window)) & -static_cast<Diagonal>(here >= (state & ~kExtended)));
      }
    });
  }
  sort_alignments(found);
  return found;
}

}  // namespace shardblast
