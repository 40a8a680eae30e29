#include "cli/launch.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "support/file.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAloneVariable = "SHARDBLAST_ALONE";

/// Nothing for the pipes and terminals that a launcher hands out.
std::string file_behind(const fs::path& stream) {
  std::error_code error;
  return fs::is_regular_file(stream, error) ? fs::read_symlink(stream, error).string() : "";
}

/// Open MPI gives standard input to rank 0 alone, so a pipe elsewhere is the user's.
bool has_pipe_of_its_own(const World& world) {
  std::error_code error;
  return !world.is_root() && std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr &&
         fs::is_fifo("/dev/stdin", error);
}

/// As a shell's words, with the redirections that carry sequences or results.
std::vector<std::string> describe_work(const World& world, Arguments words) {
  std::vector<std::string> work(words.begin(), words.end());
  const auto is_stream = [&](std::string_view flag) { return find_flag(words, flag).value_or("-") == "-"; };
  if (is_stream("query") && is_stream("in") && is_stream("config")) {
    if (const std::string file = file_behind("/proc/self/fd/0"); !file.empty()) work.push_back("<" + file);
    if (has_pipe_of_its_own(world)) work.emplace_back("<(a pipe of its own)");
  }
  if (const std::string file = file_behind(File::standard_output_path());
      is_stream("out") && is_stream("config") && !file.empty())
    work.push_back(">" + file);
  return work;
}

}  // namespace

bool is_told_to_run_alone() {
  const char* value = std::getenv(kAloneVariable);
  return value != nullptr && *value != '\0' && Value{kAloneVariable, value}.boolean();
}

void require_same_work(World& world, Arguments words) {
  if (world.size() == 1) return;
  std::error_code error;
  const std::vector<std::string> work = describe_work(world, words);
  const std::string folder = fs::current_path(error);
  const auto first_work = unpack<std::vector<std::string>>(world.broadcast(pack(work)));
  const std::string first_folder = world.broadcast(folder);
  together(world, [&] {
    std::string difference;
    if (work != first_work) {
      difference =
          fmt::format("runs '{}', but rank 0 runs '{}'", fmt::join(work, " "), fmt::join(first_work, " "));
    } else if (folder != first_folder && !fs::equivalent(folder, first_folder, error)) {
      difference = fmt::format("runs in {}, but rank 0 in {}", folder, first_folder);
    } else {
      return;
    }
    fail(Fault::kInput, "this rank {}. Ranks share one command; to run each task's own, set {}=1", difference,
         kAloneVariable);
  });
}

}  // namespace shardblast::cli
