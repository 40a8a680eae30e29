#include "align/word_seeds.hpp"

#include <algorithm>
#include <numeric>

#include "align/hsp_rules.hpp"

namespace shardblast {
namespace {

constexpr unsigned kLetterBits = 5;

/// Lists the words that score at least the threshold against a word of the query.
class Neighbourhood {
 public:
  Neighbourhood(const ScoreMatrix& matrix, int threshold) : matrix_(matrix), threshold_(threshold) {
    for (int a = 0; a < kProteinLetters; ++a) {
      std::iota(by_score_[a].begin(), by_score_[a].end(), 0);
      std::ranges::stable_sort(by_score_[a], std::greater{}, [&](Letter b) { return matrix[a][b]; });
    }
  }

  /// The word itself always counts.
  void list(Letters word, std::vector<std::uint16_t>& found) const {
    int best = 0;
    int own_score = 0;
    unsigned own = 0;
    for (const Letter letter : word) {
      best += best_of(letter);
      own_score += matrix_[letter][letter];
      own = own << kLetterBits | letter;
    }
    if (own_score < threshold_) found.push_back(static_cast<std::uint16_t>(own));
    grow(word, 0, best - threshold_, found);
  }

 private:
  [[nodiscard]] int best_of(Letter letter) const { return matrix_[letter][by_score_[letter][0]]; }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as a word is long
  void grow(Letters rest, unsigned prefix, int slack, std::vector<std::uint16_t>& found) const {
    for (const Letter letter : by_score_[rest.front()]) {
      const int left = slack - (best_of(rest.front()) - matrix_[rest.front()][letter]);
      if (left < 0) return;
      if (rest.size() == 1) {
        found.push_back(static_cast<std::uint16_t>(prefix << kLetterBits | letter));
      } else {
        grow(rest.subspan(1), prefix << kLetterBits | letter, left, found);
      }
    }
  }

  const ScoreMatrix& matrix_;
  int threshold_;
  std::array<std::array<Letter, kProteinLetters>, kProteinLetters> by_score_{};
};

struct Diagonal {
  std::int32_t last_hit;
  bool extended;  ///< then last_hit is where that extension stopped
};

/// Extends the second of two hits, to the right only if it reaches the first on the left.
Alignment extend_hit(const Pairing& pairing, Point hit, const SeedRules& rules, Diagonal& diagonal) {
  const Letter* query = pairing.query.data() + hit.query;
  const Letter* subject = pairing.subject.data() + hit.subject;
  const auto pair_score = [&](int offset) { return (*pairing.matrix)[query[offset]][subject[offset]]; };
  const auto word_size = static_cast<int>(rules.word_size);
  const auto here = static_cast<int>(hit.subject);

  int middle = 0;  // after the word's best prefix
  for (int offset = 0, sum = 0, best = 0; offset < word_size; ++offset) {
    sum += pair_score(offset);
    if (sum > best) best = sum, middle = offset + 1;
  }
  int best = 0;
  int begin = middle;
  const int leftmost = -static_cast<int>(std::min(hit.query, hit.subject));
  for (int offset = middle - 1, sum = 0; offset >= leftmost && best - sum < rules.x_drop; --offset) {
    sum += pair_score(offset);
    if (sum > best) best = sum, begin = offset;
  }

  int end = middle;
  const bool reaches_first = here + begin <= diagonal.last_hit + word_size;
  diagonal = {here, reaches_first};
  if (reaches_first) {
    const auto rightmost =
        static_cast<int>(std::min(pairing.query.size() - hit.query, pairing.subject.size() - hit.subject));
    int offset = middle;
    for (int sum = best; offset < rightmost; ++offset) {
      sum += pair_score(offset);
      if (sum > best) best = sum, end = offset + 1;
      if (sum <= 0 || best - sum >= rules.x_drop) break;
    }
    diagonal.last_hit = here + offset - (word_size - 1);
  }
  return {.score = best,
          .begin = {hit.query + begin, hit.subject + begin},
          .end = {hit.query + end, hit.subject + end}};
}

}  // namespace

WordSeeder::WordSeeder(Letters masked_query, const ScoreMatrix& matrix, const SeedRules& rules)
    : rules_(rules), first_position_((std::size_t{1} << kLetterBits * rules.word_size) + 1) {
  const Neighbourhood neighbourhood(matrix, rules.threshold);
  std::vector<std::uint16_t> words;
  std::vector<std::size_t> first_word{0};
  for (std::size_t at = 0; at + rules.word_size <= masked_query.size(); ++at) {
    const Letters word = masked_query.subspan(at, rules.word_size);
    if (std::ranges::count(word, residue('X')) == 0) neighbourhood.list(word, words);
    first_word.push_back(words.size());
  }
  for (const std::uint16_t word : words) ++first_position_[word];
  std::partial_sum(first_position_.begin(), first_position_.end(), first_position_.begin());
  positions_.resize(words.size());
  for (std::size_t at = first_word.size() - 1; at-- > 0;) {
    for (std::size_t index = first_word[at]; index < first_word[at + 1]; ++index) {
      positions_[--first_position_[words[index]]] = static_cast<std::uint32_t>(at);
    }
  }
}

std::vector<Alignment> WordSeeder::find(const Pairing& pairing, int cutoff) const {
  const auto word_size = static_cast<int>(rules_.word_size);
  const auto word_mask = static_cast<unsigned>(first_position_.size() - 2);
  std::vector<Diagonal> diagonals(pairing.query.size() + pairing.subject.size(), {-rules_.window, false});
  std::vector<Alignment> found;
  unsigned word = 0;
  for (int last = 0; last < std::ssize(pairing.subject); ++last) {
    word = (word << kLetterBits | pairing.subject[last]) & word_mask;
    const int here = last + 1 - word_size;
    if (here < 0) continue;
    for (std::uint32_t index = first_position_[word]; index < first_position_[word + 1]; ++index) {
      const Point hit{positions_[index], static_cast<std::uint32_t>(here)};
      Diagonal& diagonal = diagonals[pairing.query.size() + hit.subject - hit.query];
      const int distance = here - diagonal.last_hit;
      if (distance >= (diagonal.extended ? 0 : rules_.window)) {
        diagonal = {here, false};
      } else if (distance >= word_size) {
        Alignment gapless = extend_hit(pairing, hit, rules_, diagonal);
        if (gapless.score >= cutoff) found.push_back(std::move(gapless));
      }
    }
  }
  sort_alignments(found);
  return found;
}

}  // namespace shardblast
