#include "kernels/spaced_filter/reference.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace shardblast::kernels::reference {
namespace {

constexpr int kNoClass = -1;

class Classified {
 public:
  explicit Classified(Letters letters) : letters_(letters) {
    for (const Letter letter : letters) {
      const auto* found = std::ranges::find_if(kSeedClasses, [&](std::string_view symbols) {
        return symbols.find(kProteinSymbols[letter]) != std::string_view::npos;
      });
      classes_.push_back(found == kSeedClasses.end() ? kNoClass
                                                     : static_cast<int>(found - kSeedClasses.begin()));
    }
  }

  [[nodiscard]] bool has(int at) const { return at >= 0 && std::cmp_less(at, letters_.size()); }
  [[nodiscard]] Letter letter(int at) const { return letters_[static_cast<std::size_t>(at)]; }
  [[nodiscard]] int kind(int at) const { return has(at) ? classes_[static_cast<std::size_t>(at)] : kNoClass; }

 private:
  Letters letters_;
  std::vector<int> classes_;
};

bool is_seed(const Classified& query, int i, const Classified& subject, int j, std::uint32_t shape) {
  for (int at = 0; shape >> at != 0; ++at) {
    if ((shape >> at & 1) != 0 &&
        (query.kind(i + at) == kNoClass || query.kind(i + at) != subject.kind(j + at)))
      return false;
  }
  std::set<int> classes;
  for (int at = 0; shape >> at != 0; ++at) {
    if ((shape >> at & 1) != 0) classes.insert(query.kind(i + at));
  }
  return classes.size() >= 3;
}

int agreeing(const Classified& query, int i, const Classified& subject, int j) {
  int count = 0;
  for (int at = -kSeedLead; at < 32 - kSeedLead; ++at)
    count += std::max(0, query.kind(i + at)) == std::max(0, subject.kind(j + at)) ? 1 : 0;
  return count;
}

int gapless_score(const Classified& query, int i, const Classified& subject, int j, const Profile& profile) {
  int best = 0;
  int running = 0;
  for (int at = -kGaplessLead; at < kGaplessCells - kGaplessLead; ++at) {
    if (!query.has(i + at) || !subject.has(j + at)) continue;
    running = std::max(0, running + profile[i + at][subject.letter(j + at)]);
    best = std::max(best, running);
  }
  return best;
}

}  // namespace

std::optional<int> spaced_score(const Profile& profile, Letters subject_letters, std::uint32_t shapes) {
  const Classified query(profile.letters);
  const Classified subject(subject_letters);
  const auto least = static_cast<int>(least_agreeing(static_cast<std::uint32_t>(profile.size())));
  std::optional<int> best;
  for (const std::uint32_t shape : std::span(kSeedShapes).first(shapes)) {
    for (int i = 0; query.has(i); ++i) {
      for (int j = 0; subject.has(j); ++j) {
        if (is_seed(query, i, subject, j, shape) && agreeing(query, i, subject, j) >= least)
          best = std::max(best.value_or(0), gapless_score(query, i, subject, j, profile));
      }
    }
  }
  return best;
}

}  // namespace shardblast::kernels::reference
