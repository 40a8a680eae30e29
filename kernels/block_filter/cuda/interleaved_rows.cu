#include "kernels/block_filter/cuda/interleaved_rows.hpp"

#include "kernels/block_filter/cuda/operands.cuh"
#include "kernels/common/cuda/launch.cuh"
#include "kernels/common/cuda/prefix_sum.hpp"

namespace shardblast::kernels::cuda {
namespace {

__global__ void count_blocks(OrderedSubjects subjects, std::uint32_t* blocks) {
  const std::uint32_t group = item_index();
  if (group > subjects.groups) return;
  std::uint32_t longest = 0;
  for (std::uint32_t row = 0; row < kGroupRows && group < subjects.groups; ++row) {
    longest = max(longest, std::uint32_t{subjects.rows[group * kGroupRows + row].length});
  }
  blocks[group] = divide_up(longest, kBlock);
}

__global__ void interleave_group(OrderedSubjects subjects, const std::uint32_t* first_blocks,
                                 std::uint32_t* codes) {
  __shared__ std::uint8_t letter_codes[kMatrixSize];
  if (threadIdx.x <= kPadding) letter_codes[threadIdx.x] = code_of(static_cast<Letter>(threadIdx.x));
  __syncthreads();
  const SubjectRow row = subjects.rows[blockIdx.x * kGroupRows + row_of(threadIdx.x, threadIdx.x % 2)];
  const std::uint32_t first = first_blocks[blockIdx.x];
  const std::uint32_t blocks = first_blocks[blockIdx.x + 1] - first;
#pragma unroll 4
  for (unsigned block = 0; block < blocks; ++block) {
    std::uint32_t own = 0;
#pragma unroll
    for (unsigned p = 0; p < 4; ++p) {
      const unsigned at = block * kBlock + threadIdx.x % 4 / 2 * 4 + p;
      own |= std::uint32_t{letter_codes[at < row.length ? subjects.letters[row.start + at] : kPadding]}
             << 8 * p;
    }
    codes[std::size_t{first + block} * kGroupThreads + threadIdx.x] = share_codes(own);
  }
}

}  // namespace

InterleavedRows RowInterleaver::interleave(const OrderedSubjects& subjects, const Stream& stream) {
  if (content_ != subjects.content) {
    content_ = 0;
    const std::uint32_t groups = subjects.groups;
    std::uint32_t* first_blocks = first_blocks_.reserve(groups + 1);
    launch(count_blocks, grid_for(groups + 1), stream, subjects, first_blocks);
    sum_prefixes(first_blocks, groups + 1, scratch_, stream);
    const std::size_t words = std::size_t{first_blocks_.at(groups, stream)} * kGroupThreads;
    std::uint32_t* codes = codes_.reserve(words + kGroupThreads);
    clear(std::span(codes + words, kGroupThreads), stream);
    launch(interleave_group, {groups, kGroupThreads}, stream, subjects, first_blocks, codes);
    content_ = subjects.content;
  }
  return {codes_.get(), first_blocks_.get()};
}

}  // namespace shardblast::kernels::cuda
