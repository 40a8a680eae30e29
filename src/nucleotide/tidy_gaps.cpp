#include "nucleotide/tidy_gaps.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace shardblast {
namespace {

using kernels::Path;
using kernels::Run;
using kernels::Step;

constexpr std::uint32_t kLongRun = 12;

struct Place {
  std::int64_t query = 0;
  std::int64_t subject = 0;

  void advance(Run run) {
    if (run.step != Step::kSubjectOnly) query += run.length;
    if (run.step != Step::kQueryOnly) subject += run.length;
  }
};

/// Takes `letters` of both sequences from the runs at the back of `path`. What is left of those runs becomes
/// pairs and then one gap. False if there are not that many.
bool take_letters(Path& path, std::uint32_t letters) {
  Place taken;
  auto run = path.end();
  while (std::min(taken.query, taken.subject) < letters) {
    if (run == path.begin()) return false;
    taken.advance(*--run);
  }
  path.erase(run, path.end());
  path.push_back({Step::kPair, static_cast<std::uint32_t>(std::min(taken.query, taken.subject) - letters)});
  path.push_back({taken.query > taken.subject ? Step::kQueryOnly : Step::kSubjectOnly,
                  static_cast<std::uint32_t>(std::abs(taken.query - taken.subject))});
  return true;
}

/// Drops empty runs, joins equal ones, and pairs the letters of opposite gaps that touch.
void normalize(const Path& path, Path& result) {
  result.clear();
  for (Run run : path) {
    if (run.step != Step::kPair && !result.empty() && result.back().step != Step::kPair &&
        result.back().step != run.step) {
      const Run other = result.back();
      result.pop_back();
      const std::uint32_t paired = std::min(other.length, run.length);
      kernels::append(result, {Step::kPair, paired});
      kernels::append(result, {other.step, other.length - paired});
      run.length -= paired;
    }
    kernels::append(result, run);
  }
}

/// Uses up `ahead`, which is reversed.
void grow_long_runs(Path& ahead, Letters query, Letters subject, Path& done) {
  done.clear();
  for (Place at; !ahead.empty();) {
    Run run = ahead.back();
    ahead.pop_back();
    const Place begin = at;
    at.advance(run);
    if (run.step == Step::kPair && run.length >= kLongRun) {
      std::uint32_t before = 0;
      while (before < std::min(begin.query, begin.subject) &&
             query[begin.query - 1 - before] == subject[begin.subject - 1 - before])
        ++before;
      std::uint32_t after = 0;
      while (at.query + after + 1 < std::ssize(query) && at.subject + after + 1 < std::ssize(subject) &&
             query[at.query + after] == subject[at.subject + after])
        ++after;
      if (before > 0 && take_letters(done, before)) run.length += before;
      if (after > 0 && take_letters(ahead, after)) {
        run.length += after;
        at.advance({Step::kPair, after});
      }
    }
    done.push_back(run);
  }
}

std::int64_t count_matches(Letters query, Letters subject, Place from, std::uint32_t length) {
  std::int64_t matches = 0;
  for (std::uint32_t at = 0; at < length; ++at)
    matches += static_cast<int>(query[from.query + at] == subject[from.subject + at]);
  return matches;
}

void cancel_opposite_gaps(Path& path, Letters query, Letters subject) {
  Place at;  // the start of the run
  for (std::size_t index = 0; index < path.size(); at.advance(path[index++])) {
    Run& second = path[index];
    if (index < 2 || second.step == Step::kPair) continue;
    Run& first = path[index - 2];
    Run& between = path[index - 1];
    const std::uint32_t columns = first.length + between.length + second.length;
    if (first.step == second.step || first.length == 0 || columns >= kLongRun) continue;
    const std::uint32_t cancelled = std::min(first.length, second.length);
    const Place now{at.query - between.length, at.subject - between.length};
    Place shifted = now;
    (first.step == Step::kQueryOnly ? shifted.query : shifted.subject) -= cancelled;
    const std::int64_t loss = count_matches(query, subject, now, between.length) -
                              count_matches(query, subject, shifted, between.length + cancelled);
    if (columns > 3 && loss > cancelled) continue;
    at.advance({second.step, cancelled});
    first.length -= cancelled;
    between.length += cancelled;
    second.length -= cancelled;
  }
}

}  // namespace

void tidy_gaps(Path& path, Letters query, Letters subject) {
  if (path.size() < 2) return;
  thread_local std::array<Path, 2> kept;
  auto& [first, second] = kept;
  first.assign(path.rbegin(), path.rend());
  grow_long_runs(first, query, subject, second);
  normalize(second, first);
  cancel_opposite_gaps(first, query, subject);
  normalize(first, path);
}

}  // namespace shardblast
