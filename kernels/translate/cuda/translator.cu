#include "kernels/common/cuda/launch.cuh"
#include "kernels/translate/cuda/translator.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kWarpsPerBlock = 8;

/// A warp for each run.
__global__ void translate_kernel(PackedBases bases, const std::uint32_t* first_bases, std::uint32_t runs,
                                 const std::uint32_t* bounds, const __grid_constant__ CodonTable code,
                                 Letter* proteins) {
  __shared__ CodonTable shared_code;  // constant memory would serve a warp's codons one by one
  if (threadIdx.x < sizeof code) shared_code.residues[threadIdx.x] = code.residues[threadIdx.x];
  __syncthreads();
  const std::uint32_t run = blockIdx.x * kWarpsPerBlock + threadIdx.x / kWarp;
  if (run >= runs) return;
  translate_run(bases, first_bases[run], bounds + 2 * run, shared_code, proteins, threadIdx.x % kWarp, kWarp);
}

}  // namespace

void Translator::translate(const Translation& job, const DeviceSlab& bases, DeviceSlab& proteins) {
  Letter* letters = proteins.reshape(job.bounds, stream_);
  const auto runs = static_cast<std::uint32_t>(job.first_bases.size());
  if (runs > 0) {
    launch(translate_kernel, {divide_up(runs, kWarpsPerBlock), kWarpsPerBlock * kWarp}, stream_,
           PackedBases{reinterpret_cast<const std::uint64_t*>(bases.bytes())},
           first_bases_.upload(job.first_bases, stream_), runs, proteins.bounds(), job.code, letters);
  }
  stream_.wait();
}

}  // namespace shardblast::kernels::cuda
