// What a test cannot show in every build or on every machine.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace shardblast::testing {

/// A sanitizer's own memory counts in the peak, so limits on it are checked in the plain build alone.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

/// The reason for skipping a GPU test. With SHARDBLAST_REQUIRE_GPU=1, the test fails instead.
inline std::string excuse_gpu_test(std::string reason) {
  const char* required = std::getenv("SHARDBLAST_REQUIRE_GPU");
  if (required != nullptr && *required != '\0' && *required != '0')
    ADD_FAILURE() << "SHARDBLAST_REQUIRE_GPU is set, but " << reason;
  return reason;
}

}  // namespace shardblast::testing
