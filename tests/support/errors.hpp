#pragma once

#include <gmock/gmock.h>

#include <string>

#include "shardblast/error.hpp"

namespace shardblast::testing {

/// Matches a function that throws an Error of this kind, whose message holds every one of `parts`.
template <class... Parts>
auto fails_with(Fault fault, const Parts&... parts) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::fault, fault),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(std::string(parts)))...));
}

}  // namespace shardblast::testing
