#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {

/// The value of the choice that `text` names.
template <class T>
T choose(std::string_view flag, std::string_view text,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.append(" ").append(name);
  }
  fail(Fault::kInput, "{} cannot be '{}'; it is one of:{}", flag, text, names);
}

}  // namespace shardblast
