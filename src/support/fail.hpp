#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "shardblast/error.hpp"

namespace shardblast {

template <class... Arguments>
[[noreturn]] void fail(Fault fault, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(fault, fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// Why the last system call failed.
inline std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace shardblast
