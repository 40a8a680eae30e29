#include <algorithm>
#include <utility>

#include "kernels/protein_words/contract.hpp"

namespace shardblast::kernels::reference {
namespace {

/// Two-hit seeding of one diagonal, without tables. Both sequences start on it.
struct PlainDiagonal {
  Profile query;
  Profile masked;
  Letters subject;
  std::span<const Stretch> stretches;
  int first_in_subject;
  SeedRules rules;
  int size = static_cast<int>(std::min(query.size(), subject.size()));
  int word = static_cast<int>(rules.word_size);

  [[nodiscard]] int score(int begin, int end) const {
    int sum = 0;
    for (int at = begin; at < end; ++at) sum += query[at][subject[at]];
    return sum;
  }

  [[nodiscard]] bool is_hit(int at) const {
    const auto holds = [&](Stretch stretch) {
      return std::cmp_less_equal(stretch.begin, first_in_subject + at) &&
             std::cmp_less_equal(first_in_subject + at + word, stretch.end);
    };
    const Letters letters = masked.letters.subspan(at, word);
    int sum = 0;
    for (int each = at; each < at + word; ++each) sum += masked[each][subject[each]];
    return (stretches.empty() || std::ranges::any_of(stretches, holds)) &&
           std::ranges::count(letters, residue('X')) == 0 &&
           (sum >= rules.threshold || std::ranges::equal(letters, subject.subspan(at, word)));
  }

  [[nodiscard]] int end_of_best_prefix(int hit) const {
    int end = hit;
    for (int next = hit + 1; next <= hit + word; ++next)
      end = score(hit, next) > score(hit, end) ? next : end;
    return end;
  }

  void extend_left(int& begin, int end) const {
    for (int next = begin - 1; next >= 0 && score(begin, end) - score(next + 1, end) < rules.x_drop; --next)
      begin = score(next, end) > score(begin, end) ? next : begin;
  }

  /// Returns where it gave up.
  int extend_right(int begin, int& end) const {
    for (int next = end; next < size; ++next) {
      const int sum = score(begin, next + 1);
      if (sum > score(begin, end)) end = next + 1;
      if (sum <= 0 || score(begin, end) - sum >= rules.x_drop) return next;
    }
    return size;
  }

  [[nodiscard]] std::vector<std::pair<int, int>> single_hit_extensions() const {
    std::vector<std::pair<int, int>> found;
    for (int at = 0; at + word <= size; ++at) {
      if (!is_hit(at)) continue;
      auto& [begin, end] = found.emplace_back(at, at);
      for (int last = at + 1; last <= at + word; ++last) {
        for (int first = last - 1; first >= at; --first) {
          if (score(first, last) > score(begin, end)) begin = first, end = last;
        }
      }
      extend_left(begin, end);
      at = std::max(at, extend_right(begin, end) - word);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::pair<int, int>> extensions() const {
    if (rules.window == 0) return single_hit_extensions();
    std::vector<std::pair<int, int>> found;
    int last_hit = -rules.window;
    for (int at = 0; at + word <= size; ++at) {
      if (!is_hit(at) || at - last_hit < std::min(word, rules.window)) continue;
      const int first_hit = std::exchange(last_hit, at);
      if (at - first_hit >= rules.window) continue;
      auto& [begin, end] = found.emplace_back(end_of_best_prefix(at), end_of_best_prefix(at));
      extend_left(begin, end);
      if (begin > first_hit + word) continue;
      at = std::max(at, extend_right(begin, end) - word);
      last_hit = -rules.window;
    }
    return found;
  }
};

}  // namespace

std::vector<Gapless> find_seeds(const SeedJob& job) {
  const Profile& masked = job.words->masked();
  const Profile query{job.query, masked.rows};
  std::vector<Gapless> found;
  for (int diagonal = 1 - static_cast<int>(query.size()); diagonal < std::ssize(job.subject); ++diagonal) {
    const int i = std::max(0, -diagonal);
    const int j = std::max(0, diagonal);
    const PlainDiagonal plain{query.part(i, query.size() - i),
                              masked.part(i, query.size() - i),
                              job.subject.subspan(j),
                              job.stretches,
                              j,
                              job.words->rules()};
    for (const auto& [begin, end] : plain.extensions()) {
      if (const int score = plain.score(begin, end); score >= job.cutoff)
        found.push_back({static_cast<std::uint32_t>(i + begin), static_cast<std::uint32_t>(j + begin),
                         static_cast<std::uint32_t>(end - begin), score});
    }
  }
  return found;
}

}  // namespace shardblast::kernels::reference
