#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace shardblast {

/// Another program, started without a shell, whose standard output is read through a pipe. It shares our
/// standard error, and is killed if it is abandoned.
class ChildProcess {
 public:
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// A name by which to open the pipe.
  [[nodiscard]] std::filesystem::path output() const;
  /// Once, after the output has been read to its end. Whether the program succeeded.
  [[nodiscard]] bool wait();

 private:
  int pipe_ = -1;
  pid_t id_ = -1;
};

}  // namespace shardblast
