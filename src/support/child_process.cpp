#include "support/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Returns the number of the error, or 0.
int spawn(pid_t& id, std::vector<std::string>& words, int output) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  int error = ::posix_spawn_file_actions_init(&actions);
  if (error != 0) return error;
  error = ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (error == 0) error = ::posix_spawn(&id, pointers.front(), &actions, nullptr, pointers.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail(Fault::kEngine, "cannot make a pipe: {}", system_reason());
  pipe_ = ends[0];
  arguments.insert(arguments.begin(), program.string());
  const int error = spawn(id_, arguments, ends[1]);
  ::close(ends[1]);
  if (error == 0) return;
  ::close(pipe_);
  fail(Fault::kInput, "cannot run {}: {}", program.string(), std::generic_category().message(error));
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) {
    ::kill(id_, SIGKILL);
    static_cast<void>(wait());
  }
  ::close(pipe_);
}

std::filesystem::path ChildProcess::output() const { return fmt::format("/dev/fd/{}", pipe_); }

bool ChildProcess::wait() {
  int status = 0;
  pid_t ended = ::waitpid(id_, &status, 0);
  while (ended < 0 && errno == EINTR) ended = ::waitpid(id_, &status, 0);
  id_ = -1;
  return ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace shardblast
