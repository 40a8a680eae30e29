#include "protein/near_identity.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

namespace shardblast {
namespace {

using kernels::Ray;

constexpr std::size_t kWord = sizeof(std::uint64_t);

struct Followed {
  Point letters;
  std::size_t identities = 0;
};

/// The nearest place past a difference where two pairs in a row agree again.
std::optional<Point> resume(Ray query, Ray subject, Point at) {
  constexpr std::uint64_t kFarthest = 7;
  for (std::uint64_t skip = 1; skip <= kFarthest; ++skip) {
    if (at.query + skip + 1 >= query.size() || at.subject + skip + 1 >= subject.size()) break;
    for (const Point step : {Point{skip, skip}, Point{skip, 0}, Point{0, skip}}) {
      const Point next{at.query + step.query, at.subject + step.subject};
      if (query[next.query] == subject[next.subject] && query[next.query + 1] == subject[next.subject + 1])
        return next;
    }
  }
  return std::nullopt;
}

Followed follow(Ray query, Ray subject) {
  Followed done;
  for (std::optional<Point> next = Point{}; next; next = resume(query, subject, done.letters)) {
    auto& [i, j] = done.letters = *next;
    for (; i < query.size() && j < subject.size() && query[i] == subject[j]; ++i, ++j) ++done.identities;
  }
  return done;
}

Followed follow_from_start(Letters query, Letters subject) {
  return follow(Ray::forward(query, 0), Ray::forward(subject, 0));
}

/// As in BLAST+, it stops short of the first letters.
Followed follow_from_end(Letters query, Letters subject) {
  if (query.empty() || subject.empty()) return {};
  return follow(Ray::backward(query.subspan(1), query.size() - 1),
                Ray::backward(subject.subspan(1), subject.size() - 1));
}

std::uint64_t word_at(Letters letters, std::size_t at) {
  std::uint64_t word = 0;
  std::memcpy(&word, &letters[at], kWord);
  return word;
}

/// Follows both ways from each word of the subject that comes later in the query than the last one did.
std::size_t identities_around_words(Letters query, Letters subject) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> words;
  for (std::size_t at = 0; at + kWord < query.size(); ++at) words.emplace_back(word_at(query, at), at);
  std::ranges::sort(words);
  std::size_t identities = 0;
  Point done;
  for (std::size_t j = 0; j + kWord < subject.size(); j = std::max<std::size_t>(j + 1, done.subject)) {
    const auto found = std::ranges::lower_bound(words, std::pair(word_at(subject, j), done.query));
    if (found == words.end() || found->first != word_at(subject, j)) continue;
    const std::size_t i = found->second;
    const Followed before =
        follow_from_end(query.first(i).subspan(done.query), subject.first(j).subspan(done.subject));
    const Followed after = follow_from_start(query.subspan(i + kWord), subject.subspan(j + kWord));
    identities += before.identities + kWord + after.identities;
    done = {i + kWord + after.letters.query, j + kWord + after.letters.subject};
  }
  return identities;
}

std::uint64_t shorter_span(const Alignment& alignment) {
  return std::min(alignment.end.subject - alignment.begin.subject,
                  alignment.end.query - alignment.begin.query);
}

}  // namespace

bool scores_like_identity(const Alignment& first, std::size_t query_length, const ScoreScale& scale) {
  constexpr double kBitsPerLetter = 1.74;
  constexpr std::size_t kShortest = 50;
  return first.end.subject - first.begin.subject + 1 >= std::min(kShortest, query_length) &&
         static_cast<double>(first.score) >=
             scale.drop(kBitsPerLetter * static_cast<double>(shorter_span(first)));
}

std::size_t estimate_identities(Letters query, Letters subject) {
  const Followed head = follow_from_start(query, subject);
  query = query.subspan(head.letters.query);
  subject = subject.subspan(head.letters.subject);
  const Followed tail = follow_from_end(query, subject);
  return head.identities + tail.identities +
         identities_around_words(query.first(query.size() - tail.letters.query),
                                 subject.first(subject.size() - tail.letters.subject));
}

bool is_near_identical(const Alignment& first, Letters query, Letters subject) {
  return 100 * estimate_identities(query.first(first.end.query).subspan(first.begin.query),
                                   subject.first(first.end.subject).subspan(first.begin.subject)) >
         95 * shorter_span(first);
}

}  // namespace shardblast
