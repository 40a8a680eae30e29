#include "kernels/dna/host_sides.hpp"

#include <algorithm>
#include <array>
#include <memory>

namespace shardblast::kernels {
namespace {

struct Buffers {
  std::array<Path, 2> paths;  ///< forward and backward
  std::vector<Letter> query;
  std::vector<Letter> subject;
  std::vector<std::uint8_t> flags;
};

Buffers& buffers() {
  thread_local const auto own = std::make_unique<Buffers>();
  return *own;
}

Ray unpack(const BaseRay& ray, bool backward, std::uint32_t skipped, std::uint32_t most,
           std::vector<Letter>& letters) {
  const std::uint32_t count = std::min(ray.length - skipped, most);
  if (letters.size() < count) letters.resize(count);
  const std::uint32_t begin = backward ? ray.edge - skipped - count : ray.edge + skipped;
  ray.bases.unpack(begin, begin + count, letters.data());
  const Letters part(letters.data(), count);
  return backward ? Ray::backward(part, count) : Ray::forward(part, 0);
}

std::uint32_t count_identities(const Ray& query, const Ray& subject, const Path& path) {
  std::uint32_t identities = 0;
  std::size_t i = 0;
  std::size_t j = 0;
  for (const Run& run : path) {
    for (std::uint32_t at = 0; run.step == Step::kPair && at < run.length; ++at)
      identities += static_cast<int>(query[i + at] == subject[j + at]);
    if (run.step != Step::kSubjectOnly) i += run.length;
    if (run.step != Step::kQueryOnly) j += run.length;
  }
  return identities;
}

}  // namespace

class HostExtender::Sides {
 public:
  explicit Sides(const HostExtender& owner) : owner_(owner), buffers_(buffers()) {}

  static std::uint32_t lane() { return 0; }
  static std::uint32_t lanes() { return 1; }
  static std::uint32_t first_among(const Segment* /*seeds*/, std::uint32_t own, std::uint32_t /*count*/) {
    return own;
  }

  bool greedy(const BaseRays& rays, const GreedyRules& rules, bool traces, Side& side) {
    Path* path = traces ? &new_path(rays) : nullptr;
    side = owner_.form_ == HostForm::kCpu ? cpu::extend_greedily(rays, rules, path)
                                          : reference::extend_greedily(rays, rules, path);
    return true;
  }

  bool affine(const BaseRays& rays, std::int32_t x_drop, bool traces, Side& side) {
    Path& path = new_path(rays);
    for (bool goes_on = rays.query.length > 0 && rays.subject.length > 0; goes_on;) {
      const Ray query = unpack(rays.query, rays.backward, side.query, kStageRows, buffers_.query);
      const auto rows = static_cast<std::uint32_t>(query.size());
      const std::uint32_t columns = rows + rows / 4 + 2 * kStageMargin;
      const Ray subject = unpack(rays.subject, rays.backward, side.subject, columns, buffers_.subject);
      const ExtensionJob job{query, subject, &owner_.matrix_, owner_.rules_.gap_costs, x_drop, traces};
      const Extension stage = owner_.form_ == HostForm::kCpu ? cpu::extend(job) : reference::extend(job);
      side.score += stage.score;
      side.query += stage.query_letters;
      side.subject += stage.subject_letters;
      side.identities += count_identities(query, subject, stage.path);
      for (const Run& run : stage.path) append(path, run);
      goes_on =
          stage.query_letters + kStageMargin > kStageRows || stage.subject_letters + kStageMargin > columns;
    }
    return true;
  }

 private:
  Path& new_path(const BaseRays& rays) {
    Path& path = buffers_.paths[rays.backward ? 1 : 0];
    path.clear();
    return path;
  }

  const HostExtender& owner_;
  Buffers& buffers_;
};

HostExtender::HostExtender(HostForm form, const DnaRules& rules) : form_(form), rules_(rules) {
  for (int code = 0; code < kBaseCodes; ++code) std::ranges::copy(rules.scores[code], matrix_[code].begin());
}

Segment HostExtender::extend_first(const DnaSequences& sequences, const Segment& seed) const {
  Sides sides(*this);
  Segment first;
  make_first_extension(sides, rules_, sequences, seed, first);
  return first;
}

Traced HostExtender::extend_final(const DnaSequences& sequences, const Segment& first) const {
  Sides sides(*this);
  TwoSides found{};
  make_final_extension(sides, rules_, SequencePair(sequences, first, true), first, true, found);
  return join_sides(rules_, found.segment(rules_, first, found.from),
                    found.left.identities + found.right.identities, buffers().paths[1], buffers().paths[0]);
}

std::int32_t HostExtender::bound(const DnaSequences& sequences, const Segment* seeds, std::int32_t target,
                                 SeededPair& pair) const {
  Sides sides(*this);
  buffers().flags.resize(kMostSeedsToBound);
  return bound_pair(sides, rules_, sequences, seeds + pair.first_seed, buffers().flags.data(), target, pair);
}

Traced join_sides(const DnaRules& rules, const Segment& whole, std::uint32_t identities,
                  std::span<const Run> left, std::span<const Run> right) {
  Traced traced{whole, identities, {}};
  Path& path = traced.path;
  path.reserve(left.size() + right.size());
  path.assign(left.rbegin(), left.rend());
  for (const Run& run : right) append(path, run);
  if (rules.gaps == Gaps::kGreedy) return traced;

  // A side that is empty can leave the other's first gap at an end.
  Segment& segment = traced.segment;
  const auto drop = [&](Run gap, bool is_first) {
    const bool in_query = gap.step == Step::kQueryOnly;
    segment.score += rules.gap_costs.open + rules.gap_costs.extend * static_cast<std::int32_t>(gap.length);
    (in_query ? segment.query_length : segment.subject_length) -= gap.length;
    if (is_first && in_query) segment.query += gap.length;
    if (is_first && !in_query) segment.subject += gap.length;
  };
  for (; !path.empty() && path.back().step != Step::kPair; path.pop_back()) drop(path.back(), false);
  for (; !path.empty() && path.front().step != Step::kPair; path.erase(path.begin()))
    drop(path.front(), true);
  return traced;
}

}  // namespace shardblast::kernels
