// A table gives the query positions that each word of the subject hits.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "kernels/protein_words/steps.hpp"

namespace shardblast::kernels {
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

QueryWords::Table make_table(const Profile& masked_query, const SeedRules& rules) {
  QueryWords::Table table;
  table.firsts.resize(kBase * kBase * (rules.word_size == 2 ? 1 : kBase) + 1);
  const Neighbourhood neighbourhood(masked_query, rules);
  std::vector<std::uint16_t> words;
  std::vector<std::size_t> first_word{0};
  for (std::size_t at = 0, count = 0; at + rules.word_size <= masked_query.size(); ++at) {
    const Letters word = masked_query.letters.subspan(at, rules.word_size);
    if (std::ranges::count(word, residue('X')) == 0) {
      const std::size_t room = count + table.firsts.size() + kMatrixSize;
      if (words.size() < room) words.resize(2 * room);
      count = neighbourhood.list(at, &words[count]) - words.data();
    }
    first_word.push_back(count);
  }
  words.resize(first_word.back());
  for (const std::uint16_t word : words) ++table.firsts[word];
  std::partial_sum(table.firsts.begin(), table.firsts.end(), table.firsts.begin());
  table.positions.resize(words.size() + kCopiedAtOnce);
  for (std::size_t at = first_word.size() - 1; at-- > 0;) {
    for (std::size_t index = first_word[at]; index < first_word[at + 1]; ++index) {
      table.positions[--table.firsts[words[index]]] = static_cast<std::uint32_t>(at);
    }
  }
  return table;
}

struct Hits {
  std::vector<std::uint32_t> query;
  std::vector<std::uint32_t> subject;
  std::size_t count = 0;
};

/// Lists the hits of so many of the subject's words, in order.
void look_up(const QueryWords::Table& table, std::size_t word_size, Letters subject, std::size_t from,
             std::size_t words, Hits& hits) {
  const unsigned first_weight = word_size == 2 ? 0 : kBase * kBase;
  // The lists are all found first, so that their cache misses overlap.
  std::array<std::uint32_t, kWordsAtOnce> firsts;
  std::array<std::uint32_t, kWordsAtOnce> sizes;
  std::size_t count = 0;
  for (std::size_t at = 0; at < words; ++at) {
    const Letters letters = subject.subspan(from + at, word_size);
    const unsigned word = letters[0] * first_weight + letters[word_size - 2] * kBase + letters.back();
    firsts[at] = table.firsts[word];
    sizes[at] = table.firsts[word + 1] - firsts[at];
    count += sizes[at];
    __builtin_prefetch(&table.positions[firsts[at]]);
  }
  hits.count = count;
  hits.query.resize(std::max(hits.query.size(), count + kCopiedAtOnce));
  hits.subject.resize(hits.query.size());

  const std::uint32_t* positions = table.positions.data();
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

/// Inlined, it would take the registers of the loop over all hits.
template <bool IsSingle>
[[gnu::noinline]] void extend_hit(const SeedJob& job, std::uint32_t in_query, std::uint32_t here,
                                  DiagonalState& diagonal, std::vector<Gapless>& found) {
  const Profile query{job.query, job.words->masked().rows};
  const Letters subject = job.subject;
  const auto score = [&](std::int64_t offset) { return query[in_query + offset][subject[here + offset]]; };
  const ProteinHit hit{static_cast<int>(in_query), static_cast<int>(here),
                       static_cast<int>(std::min(query.size() - in_query, subject.size() - here))};
  const Gapless seed = IsSingle ? diagonal.extend_single_hit(hit, job.words->rules(), score)
                                : diagonal.extend_second_hit(hit, job.words->rules(), score);
  if (seed.score >= job.cutoff) found.push_back(seed);
}

void for_each_hit(const SeedJob& job, const auto& visit) {
  thread_local Hits hits;
  const QueryWords::Table& table = job.words->table();
  const std::size_t word_size = job.words->rules().word_size;
  std::vector<DiagonalState> diagonals(job.query.size() + job.subject.size());
  DiagonalState* const main_diagonal = diagonals.data() + job.query.size();
  const std::array whole{Stretch{0, static_cast<std::uint32_t>(job.subject.size())}};
  for (const auto& [begin, end] : job.stretches.empty() ? whole : job.stretches) {
    for (std::size_t from = begin; from + word_size <= end; from += kWordsAtOnce) {
      look_up(table, word_size, job.subject, from, std::min(kWordsAtOnce, end + 1 - word_size - from), hits);
      const std::uint32_t* in_subject = hits.subject.data();
      for (const std::uint32_t in_query : std::span(hits.query).first(hits.count)) {
        const std::uint32_t here = *in_subject++;
        visit(in_query, here, main_diagonal[std::ptrdiff_t{here} - in_query]);
      }
    }
  }
}

}  // namespace

const QueryWords::Table& QueryWords::table() const {
  std::call_once(once_, [&] { table_ = make_table(masked_, rules_); });
  return table_;
}

std::vector<Gapless> cpu::find_seeds(const SeedJob& job) {
  const SeedRules rules = job.words->rules();
  std::vector<Gapless> found;
  if (rules.window == 0) {
    for_each_hit(job, [&](std::uint32_t in_query, std::uint32_t here, DiagonalState& diagonal) {
      if (diagonal.is_fresh(here)) extend_hit<true>(job, in_query, here, diagonal, found);
    });
  } else {
    for_each_hit(job,
                 [&found, &job, rules](std::uint32_t in_query, std::uint32_t here, DiagonalState& diagonal) {
                   if (diagonal.is_second_hit(here, rules)) {
                     extend_hit<false>(job, in_query, here, diagonal, found);
                   } else {
                     diagonal.note_hit(here, rules);
                   }
                 });
  }
  return found;
}

}  // namespace shardblast::kernels
