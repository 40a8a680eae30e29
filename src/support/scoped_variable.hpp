#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "support/fail.hpp"

namespace shardblast {

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    if (::setenv(name, value.c_str(), 1) != 0)
      fail(Fault::kEngine, "cannot set {}: {}", name, system_reason());
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() {
    if (old_) {
      ::setenv(name_, old_->c_str(), 1);
    } else {
      ::unsetenv(name_);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace shardblast
