#include "nucleotide/long_extension.hpp"

namespace shardblast {
namespace {

using kernels::Ray;

Ray query_ray(const LongPairing& pairing, std::uint64_t edge, bool forward, std::size_t most) {
  return (forward ? Ray::forward(pairing.query, edge) : Ray::backward(pairing.query, edge)).part(0, most);
}

Point moved(Point point, bool forward, std::uint64_t query, std::uint64_t subject) {
  return forward ? Point{point.query + query, point.subject + subject}
                 : Point{point.query - query, point.subject - subject};
}

struct GaplessSide {
  std::int64_t score = 0;
  std::uint64_t length = 0;
  std::uint64_t longest_run = 0;
  std::uint64_t run_end = 0;
};

GaplessSide extend_side(const LongPairing& pairing, Point from, bool forward, std::int32_t x_drop) {
  GaplessSide best;
  std::int64_t sum = 0;
  std::uint64_t run = 0;
  for (std::uint64_t done = 0, piece = 256;;
       done += piece, piece = std::min<std::uint64_t>(4 * piece, 1 << 16)) {
    const Point edge = moved(from, forward, done, done);
    const Ray query = query_ray(pairing, edge.query, forward, piece);
    const Ray subject = pairing.subject->ray(edge.subject, forward, query.size());
    for (std::size_t at = 0; at < subject.size(); ++at) {
      const int score = (*pairing.matrix)[query[at]][subject[at]];
      sum += score;
      run = score > 0 ? run + 1 : 0;
      if (sum > best.score) {
        best.score = sum;
        best.length = done + at + 1;
        if (run > best.longest_run) best.longest_run = run, best.run_end = best.length;
      } else if (best.score - sum > x_drop) {
        return best;
      }
    }
    if (subject.size() < piece) return best;
  }
}

/// One side of a gapped extension.
class Arm {
 public:
  Arm(const LongPairing& pairing, Point from, bool forward, std::int32_t x_drop, Detail detail)
      : pairing_(pairing), from_(from), forward_(forward), x_drop_(x_drop), detail_(detail) {
    grow();
  }

  void grow() {
    constexpr std::size_t kRows = 16384;
    constexpr std::size_t kNearTheEnd = 2048;
    const Point edge = moved(from_, forward_, side_.letters.query, side_.letters.subject);
    const Ray query = query_ray(pairing_, edge.query, forward_, kRows);
    const std::size_t columns = query.size() + query.size() / 4 + 2 * kNearTheEnd;
    const Side stage =
        extend_rays({query, pairing_.subject->ray(edge.subject, forward_, columns), pairing_.matrix,
                     pairing_.gaps, x_drop_, detail_ == Detail::kPath,
                     pairing_.breaks_ties_greedily && !forward_, pairing_.breaks_ties_greedily});
    side_.score += stage.score;
    side_.letters = moved(side_.letters, true, stage.letters.query, stage.letters.subject);
    for (const kernels::Run& run : stage.path) kernels::append(side_.path, run);
    open_ = (query.size() == kRows && stage.letters.query + kNearTheEnd > kRows) ||
            stage.letters.subject + kNearTheEnd > columns;
  }

  [[nodiscard]] bool open() const { return open_; }
  [[nodiscard]] const Side& side() const { return side_; }

 private:
  const LongPairing& pairing_;
  Point from_;
  bool forward_;
  std::int32_t x_drop_;
  Detail detail_;
  Side side_;
  bool open_ = false;
};

}  // namespace

Alignment extend_gapless(const LongPairing& pairing, Point from, std::int32_t x_drop) {
  const GaplessSide left = extend_side(pairing, from, false, x_drop);
  const GaplessSide right = extend_side(pairing, from, true, x_drop);
  const bool seed_is_right = right.longest_run >= left.longest_run;
  const GaplessSide& side = seed_is_right ? right : left;
  const std::uint64_t offset = side.run_end - (side.longest_run + static_cast<int>(seed_is_right)) / 2;
  return {.score = left.score + right.score,
          .begin = moved(from, false, left.length, left.length),
          .end = moved(from, true, right.length, right.length),
          .seed = moved(from, seed_is_right, offset, offset)};
}

std::optional<Alignment> extend_in_stages(const LongPairing& pairing, Point seed, std::int32_t x_drop,
                                          Detail detail, const IsKnown& is_known) {
  const Point middle{seed.query + 1, seed.subject + 1};
  Arm left(pairing, middle, false, x_drop, detail);
  Arm right(pairing, middle, true, x_drop, detail);
  const auto joined = [&] { return join(left.side(), middle, right.side(), pairing.gaps); };
  if ((left.open() || right.open()) && is_known && is_known(joined(), left.open(), right.open()))
    return std::nullopt;
  while (left.open()) left.grow();
  while (right.open()) right.grow();
  return joined();
}

}  // namespace shardblast
