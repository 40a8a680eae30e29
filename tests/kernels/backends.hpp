// Runs one test on every back end, and on every form of its kernels that this machine can run.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kernels/gpu.hpp"
#include "tests/support/random_sequences.hpp"
#include "tests/support/skipping.hpp"

namespace shardblast::testing {

struct BackendCase {
  std::string name;
  std::int64_t instruction_set = 0;  ///< Highway's; 0 for the best
  std::optional<kernels::GpuSettings> gpu;
  std::size_t most_seeds = kernels::kMostSeedsAtOnce;
};

inline std::vector<BackendCase> cpu_cases() {
  std::vector<BackendCase> cases{{"Cpu"}};
  // The narrower vectors, which the best would hide.
  for (const std::int64_t target : {std::int64_t{HWY_AVX2}, std::int64_t{HWY_SSSE3}}) {
    if ((hwy::SupportedTargets() & target) != 0)
      cases.push_back({std::string("Cpu") + hwy::TargetName(target), target});
  }
  return cases;
}

inline std::vector<BackendCase> with_gpu_cases(std::vector<BackendCase> gpu_cases) {
  std::ranges::copy(cpu_cases(), std::back_inserter(gpu_cases));
  return gpu_cases;
}

inline std::string case_name(const ::testing::TestParamInfo<BackendCase>& info) { return info.param.name; }

class BackendTest : public ::testing::TestWithParam<BackendCase> {
 protected:
  void SetUp() override {
    const BackendCase& chosen = GetParam();
    hwy::SetSupportedTargetsForTest(chosen.instruction_set);
    if (!chosen.gpu) {
      backend_ = kernels::make_cpu_backend(chosen.most_seeds);
      return;
    }
    if (const auto census = kernels::count_gpus(); census.count == 0)
      GTEST_SKIP() << excuse_gpu_test("there is no GPU: " + census.why_none);
    if (!kernels::gpu_has_filter(chosen.gpu->device, chosen.gpu->filter))
      GTEST_SKIP() << excuse_gpu_test("this GPU or this build lacks that form of the filter");
    backend_ = kernels::make_gpu_backend(*chosen.gpu);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  kernels::Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<kernels::Backend> backend_;
};

inline void load_letters(kernels::Slab& slab, Letters bytes, std::vector<std::uint32_t> bounds) {
  slab.load({bytes.size(), std::move(bounds), [&](std::uint64_t offset, std::span<std::uint8_t> piece) {
               std::ranges::copy(bytes.subspan(offset, piece.size()), piece.begin());
             }});
}

inline std::unique_ptr<kernels::Slab> load_slab(kernels::Backend& backend, Letters bytes,
                                                std::vector<std::uint32_t> bounds) {
  auto slab = backend.make_slab();
  load_letters(*slab, bytes, std::move(bounds));
  return slab;
}

}  // namespace shardblast::testing
