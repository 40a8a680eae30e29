// A few lanes hold a whole query, and their pair's subject passes through them as a wavefront. The pairs of a
// warp have subjects of about one length, and any queries, so their scores come from the matrix and not a
// profile.
#include "kernels/smith_waterman/cuda/short_queries.hpp"

#include <bit>

#include "kernels/common/cuda/warp.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr int kColumns = 28;
constexpr unsigned kThreads = 128;
/// Of the matrix in shared memory, by subject letter. An odd number of words spreads the rows over the banks.
constexpr int kRowBytes = 36;
static_assert(kLongestShortQuery == 8 * kColumns);

__global__ void __launch_bounds__(kThreads, 4)
    short_score_kernel(const __grid_constant__ ShortScoreJob job, unsigned lanes) {
  __shared__ std::int8_t matrix[(kPadding + 1) * kRowBytes];
  for (unsigned at = threadIdx.x; at < (kPadding + 1) * (kPadding + 1); at += kThreads)
    matrix[at / (kPadding + 1) * kRowBytes + at % (kPadding + 1)] =
        job.queries.rows[at % (kPadding + 1)].scores[at / (kPadding + 1)];
  __syncthreads();

  const std::uint32_t number = item_index() / lanes;
  const unsigned member = threadIdx.x % lanes;
  const std::uint64_t pair = job.pairs[min(number, job.count - 1)];
  const auto query = static_cast<std::uint32_t>(pair >> 32);
  const std::uint32_t subject = job.subjects.indexes[static_cast<std::uint32_t>(pair)];
  const unsigned length = job.subjects.lengths[static_cast<std::uint32_t>(pair)];
  const Letter* letters = job.subjects.letters + job.subjects.bounds[subject];
  const QuerySpan span = job.spans[query];

  // Padding scores 0, so it raises no maximum. Scores are kept less the cost of opening a gap.
  const int first = job.gaps.first();
  const int extend = job.gaps.extend;
  int own[kColumns];
  int opened[kColumns];
  int gaps[kColumns];
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    const unsigned position = member * kColumns + c;
    own[c] = position < span.length ? job.queries.letters[span.start + position] : kPadding;
    opened[c] = gaps[c] = -first;
  }
  int best = 0;
  int corner = -first;
  int along = -first;
  const unsigned steps = warp_max(static_cast<int>(length)) + lanes - 1;
  for (unsigned row = 0 - member; row + member < steps; ++row) {
    const std::int8_t* scores = matrix + (row < length ? letters[row] : kPadding) * kRowBytes;
    int diagonal = corner;
    corner = __shfl_up_sync(kAllLanes, opened[kColumns - 1], 1);
    along = __shfl_up_sync(kAllLanes, along, 1);
    if (member == 0) corner = along = -first;
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      gaps[c] = __viaddmax_s32(gaps[c], -extend, opened[c]);
      const int score = __vimax3_s32_relu(diagonal + first + scores[own[c]], gaps[c], along);
      diagonal = opened[c];
      opened[c] = score - first;
      along = __viaddmax_s32(along, -extend, opened[c]);
      best = max(best, score);
    }
  }
  for (unsigned distance = 1; distance < lanes; distance *= 2)
    best = max(best, __shfl_xor_sync(kAllLanes, best, static_cast<int>(distance)));

  const bool reports = member == 0 && number < job.count;
  unsigned long long cells = reports ? std::uint64_t{length} * span.length : 0;
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    cells += __shfl_xor_sync(kAllLanes, cells, distance);
  if (lane_index() == 0) atomicAdd(&job.counters->cells, cells);
  if (reports && best >= job.lowest_scores[query])
    append(job.results, job.count, &job.counters->results, {query, subject, best});
}

}  // namespace

void score_short_queries(const ShortScoreJob& job, std::uint32_t longest_query, const Stream& stream) {
  const unsigned lanes = std::bit_ceil(divide_up<std::uint32_t>(longest_query, kColumns));
  launch(short_score_kernel, {divide_up<std::size_t>(std::size_t{job.count} * lanes, kThreads), kThreads},
         stream, job, lanes);
}

}  // namespace shardblast::kernels::cuda
