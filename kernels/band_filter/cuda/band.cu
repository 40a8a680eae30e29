// A warp takes 64 subject windows of one stripe, two in the halves of each thread's registers. They all go
// through the same query positions at the same time, so one small profile in shared memory serves the warp.
#include "kernels/band_filter/cuda/band.hpp"

#include <cub/block/block_scan.cuh>

#include "kernels/common/cuda/warp.cuh"
#include "kernels/smith_waterman/cuda/columns.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr int kListingThreads = 512;
constexpr unsigned kWarps = 4;
constexpr unsigned kResidentBlocks = 3;
constexpr int kStripeQuads = kStripe / kQuadLetters;
constexpr int kQuads = kBandWidth / kQuadLetters;
static_assert(kMarksPerTask == 2 * kWarp && kStripeQuads * sizeof(std::uint32_t) == sizeof(uint4));
static_assert(kBandSteps * kStripe * INT8_MAX + 256 < 0x7bff, "cells must fit a half");

/// The scores of a stripe's positions against each letter.
using StripeProfile = uint4[kProfileBytesPerLetter];

struct WarpRoom {
  StripeProfile profile[kBandPositions / kStripe];
  std::uint32_t rows[kMarksPerTask];
};

/// The marks that are to be tried.
__device__ std::uint32_t marks_of(const BandJob& job, std::uint32_t stripe, bool starts_window,
                                  std::uint32_t word) {
  if (word >= job.marks.row_words) return 0;
  return job.marks.row(stripe)[word] & (starts_window ? kAllLanes : ~job.marks.row(stripe - 1)[word]);
}

__global__ void __launch_bounds__(kListingThreads) list_tasks(const __grid_constant__ BandJob job) {
  constexpr unsigned kWords = 8;
  using Scan = cub::BlockScan<std::uint32_t, kListingThreads>;
  __shared__ Scan::TempStorage storage;
  const bool starts_window = job.stripes[blockIdx.x].starts_window;
  for (std::uint32_t first = 0, passed = 0; first < job.marks.row_words; first += kListingThreads * kWords) {
    const std::uint32_t word = first + threadIdx.x * kWords;
    std::uint32_t marks[kWords];
    std::uint32_t count = 0;
#pragma unroll
    for (unsigned at = 0; at < kWords; ++at)
      count += __popc(marks[at] = marks_of(job, blockIdx.x, starts_window, word + at));
    std::uint32_t before = 0;
    std::uint32_t total = 0;
    Scan(storage).ExclusiveSum(count, before, total);
    before += passed;
    passed += total;
#pragma unroll
    for (unsigned at = 0; at < kWords; ++at) {
      for (; marks[at] != 0; marks[at] &= marks[at] - 1) {
        if (before++ % kMarksPerTask > 0) continue;
        job.tasks[atomicAdd(&job.counters->listed, 1)] =
            (blockIdx.x * job.marks.row_words + word + at) * 32 + lowest_lane(marks[at]);
      }
    }
    __syncthreads();
  }
}

/// Lists a task's rows, and returns their number.
__device__ unsigned gather_rows(const BandJob& job, std::uint32_t stripe, std::uint32_t first_row,
                                WarpRoom& room) {
  const bool starts_window = job.stripes[stripe].starts_window;
  unsigned count = 0;
  for (std::uint32_t first = first_row / 32; first < job.marks.row_words && count < kMarksPerTask;
       first += kWarp) {
    const std::uint32_t word = first + lane_index();
    std::uint32_t marks = marks_of(job, stripe, starts_window, word);
    if (word == first_row / 32) marks &= kAllLanes << first_row % 32;
    const auto through = scan_lanes<unsigned>(__popc(marks), [](unsigned a, unsigned b) { return a + b; });
    for (unsigned at = count + through - __popc(marks); marks != 0 && at < kMarksPerTask; marks &= marks - 1)
      room.rows[at++] = word * 32 + lowest_lane(marks);
    count += from_lane(through, kWarp - 1);
  }
  return min(count, kMarksPerTask);
}

__device__ void load_profile(const BandJob& job, const Stripe& stripe, WarpRoom& room) {
  if (lane_index() >= kProfileBytesPerLetter) return;
  const auto* scores = reinterpret_cast<const std::uint32_t*>(job.profile) +
                       std::size_t{stripe.first_quad} * kProfileBytesPerLetter + lane_index();
  // Quads before the first wrap round.
  std::uint32_t quad = stripe.position / kQuadLetters - kBandPositionsBefore / kQuadLetters;
  const auto next = [&] {
    const std::uint32_t word = quad < stripe.quads ? scores[quad * kProfileBytesPerLetter] : 0;
    ++quad;
    return __vmaxs4(word, 0);
  };
#pragma unroll 4
  for (StripeProfile& part : room.profile) part[lane_index()] = {next(), next(), next(), next()};
}

/// A window's letters from any place on, with padding outside it. The threads of a warp read far apart, so
/// each load takes a whole word, and comes a turn early.
class LetterReader {
 public:
  __device__ LetterReader(const Letter* slab, const SubjectRow& window, int first)
      : words_(reinterpret_cast<const std::uint32_t*>(slab) + window.start / 4),
        place_(first),
        length_(window.length),
        skipped_(window.start % 4),
        low_(word_at(0)),
        high_(word_at(1)) {}

  /// Before the first letter, and after every fourth.
  __device__ void refill() {
    four_ = __funnelshift_r(low_, high_, 8 * (place_ + skipped_));
    low_ = high_;
    high_ = word_at(2);
  }
  [[nodiscard]] __device__ bool is_inside() const { return static_cast<unsigned>(place_) < length_; }
  __device__ unsigned next() {
    const unsigned letter = is_inside() ? four_ & 0xff : kPadding;
    four_ >>= 8;
    ++place_;
    return letter;
  }

 private:
  [[nodiscard]] __device__ std::uint32_t word_at(int ahead) const {
    const int word = ((place_ + static_cast<int>(skipped_)) >> 2) + ahead;
    return static_cast<unsigned>(4 * word) < length_ + skipped_ ? __ldg(words_ + word) : 0;
  }

  const std::uint32_t* words_;
  int place_;
  unsigned length_;
  unsigned skipped_;
  std::uint32_t low_;
  std::uint32_t high_;
  std::uint32_t four_ = 0;
};

using Scores = std::uint32_t[kQuads][2];

__device__ __forceinline__ void read_scores(const StripeProfile* profile, LetterReader (&readers)[2],
                                            Scores& scores) {
#pragma unroll
  for (int s = 0; s < 2; ++s) {
    const unsigned letter = readers[s].next();
#pragma unroll
    for (int quad = 0; quad < kQuads; quad += kStripeQuads) {
      const uint4 words = profile[quad / kStripeQuads][letter];
      scores[quad][s] = words.x, scores[quad + 1][s] = words.y;
      scores[quad + 2][s] = words.z, scores[quad + 3][s] = words.w;
    }
  }
}

/// Returns the best cells in the stripe. They are held plus the cost of opening a gap, so that no sum is
/// negative.
template <class Cells>
__device__ __forceinline__ std::uint32_t next_gapless_row(std::uint32_t (&h)[kBandWidth],
                                                          const Scores& scores, std::uint32_t zero,
                                                          std::uint32_t less_first) {
#pragma unroll
  for (int c = kBandWidth - 1; c >= 0; --c) {
    h[c] = Cells::add_max(Cells::add_scores(c > 0 ? h[c - 1] : zero, scores[c / 4], c % 4), less_first, zero);
  }
  std::uint32_t best = 0;
#pragma unroll
  for (int c = kBandWidth - kStripe; c < kBandWidth; c += 2) best = Cells::max3(best, h[c], h[c + 1]);
  return best;
}

template <class Cells>
__device__ int2 find_anchors(const BandJob& job, const SubjectRow (&windows)[2], const WarpRoom& room) {
  constexpr std::uint32_t kLastRow = 0xffff;
  const std::uint32_t zero = Cells::all(job.gaps.first());
  const std::uint32_t less_first = Cells::all(-job.gaps.first());
  LetterReader readers[2] = {{job.subjects.letters, windows[0], 0}, {job.subjects.letters, windows[1], 0}};
  std::uint32_t h[kBandWidth];
#pragma unroll
  for (std::uint32_t& cell : h) cell = zero;
  std::uint32_t keys[2] = {};  // the score, and then the row counted down
  const int rows = warp_max(max(windows[0].length, windows[1].length));
#pragma unroll 1
  for (int row = 0; row < rows; row += 4) {
    readers[0].refill(), readers[1].refill();
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      const bool counts[2] = {readers[0].is_inside(), readers[1].is_inside()};
      Scores scores;
      read_scores(room.profile + kAnchorPositionsFrom / kStripe, readers, scores);
      const std::uint32_t best = next_gapless_row<Cells>(h, scores, zero, less_first);
#pragma unroll
      for (int s = 0; s < 2; ++s) {
        if (counts[s])
          keys[s] = max(keys[s], __byte_perm(kLastRow - row - turn, best, s == 0 ? 0x5410 : 0x7610));
      }
    }
  }
  return {static_cast<int>(~keys[0] & kLastRow), static_cast<int>(~keys[1] & kLastRow)};
}

template <class Cells>
__device__ std::uint32_t score_staircases(const BandJob& job, const SubjectRow (&windows)[2], int2 anchors,
                                          const GapCells& gaps, const WarpRoom& room) {
  LetterReader readers[2] = {{job.subjects.letters, windows[0], anchors.x - kBandLettersBefore},
                             {job.subjects.letters, windows[1], anchors.y - kBandLettersBefore}};
  Columns<Cells, kQuads> own(gaps);
  std::uint32_t best = 0;
#pragma unroll 1
  for (int step = 0; step < kBandSteps; ++step) {
#pragma unroll 1
    for (int row = 0; row < kStripe; row += 2) {
      if (row % 4 == 0) readers[0].refill(), readers[1].refill();
#pragma unroll
      for (int turn = 0; turn < 2; ++turn) {
        Scores scores;
        read_scores(room.profile + step, readers, scores);
        own.f = gaps.extend;
        own.next_row(scores, gaps.extend, best);
      }
    }
#pragma unroll
    for (int c = 0; c < kBandWidth; ++c) {
      own.g[c] = c + kStripe < kBandWidth ? own.g[c + kStripe] : gaps.extend;
      own.e[c] = c + kStripe < kBandWidth ? own.e[c + kStripe] : gaps.bias;
    }
  }
  return best;
}

template <class Cells>
__global__ void __launch_bounds__(kWarps* kWarp, kResidentBlocks)
    band_kernel(const __grid_constant__ BandJob job, const __grid_constant__ GapCells gaps) {
  __shared__ WarpRoom rooms[kWarps];
  WarpRoom& room = rooms[threadIdx.x / kWarp];
  for_each_job(&job.counters->claimed, job.counters->listed, [&](std::uint32_t task) {
    const std::uint32_t row_bits = 32 * job.marks.row_words;
    const std::uint32_t number = job.tasks[task] / row_bits;
    const Stripe& stripe = job.stripes[number];
    __syncwarp();
    const unsigned count = gather_rows(job, number, job.tasks[task] % row_bits, room);
    load_profile(job, stripe, room);
    __syncwarp();
    const auto window_of = [&](unsigned s) {
      const unsigned at = 2 * lane_index() + s;
      return at < count ? job.subjects.rows[room.rows[at]] : SubjectRow{};
    };
    const SubjectRow windows[2] = {window_of(0), window_of(1)};
    const std::uint32_t best =
        score_staircases<Cells>(job, windows, find_anchors<Cells>(job, windows, room), gaps, room);
    for (unsigned s = 0; s < 2; ++s) {
      const SubjectRow window = window_of(s);
      if (window.length > 0 &&
          Cells::part(best, s) - job.gaps.extend >= filter_threshold(stripe.query_term, window.term))
        job.survivors.set(stripe.query, window.place);
    }
  });
}

template <class Cells>
void launch_bands(const BandJob& job, const Gpu& gpu, const Stream& stream) {
  launch(band_kernel<Cells>, resident_grid(band_kernel<Cells>, gpu, kWarps * kWarp, 0), stream, job,
         GapCells::of<Cells>(job.gaps));
}

}  // namespace

void filter_bands(const BandJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream) {
  launch(list_tasks, {job.stripe_count, kListingThreads}, stream, job);
  (form == ScoreForm::kDpx ? launch_bands<PackedCells> : launch_bands<HalfCells>)(job, gpu, stream);
}

}  // namespace shardblast::kernels::cuda
