#include "cli/overwrite_guard.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "support/output.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

/// Only a regular file can be overwritten: a terminal or /dev/null may serve twice.
bool is_same_file(const fs::path& output, const fs::path& other) {
  std::error_code error;
  if (is_standard_output(output))
    return fs::is_regular_file(other, error) && fs::equivalent(other, File::standard_output_path(), error);
  if (!fs::exists(output, error))
    return !fs::exists(other, error) && follow_links(output) == follow_links(other);
  return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
}

bool is_same_output(const fs::path& output, const fs::path& other) {
  if (std::error_code error; fs::canonical(output, error) == "/dev/null") return false;
  return is_standard_output(other) ? is_standard_output(output) : is_same_file(output, other);
}

std::string name_of(const fs::path& output) { return output == "-" ? "standard output" : output.string(); }

}  // namespace

void refuse_to_overwrite(const ParsedFlags& flags, const std::vector<std::string>& output_flags,
                         std::vector<fs::path> more_inputs, std::vector<fs::path> more_outputs) {
  std::vector<fs::path> inputs = std::move(more_inputs);
  std::vector<fs::path> outputs = std::move(more_outputs);
  for (const auto& [flag, file] : flags.files) {
    if (file.empty()) fail(Fault::kInput, "-{} needs the name of a file", flag);
    (std::ranges::count(output_flags, flag) > 0 ? outputs : inputs).emplace_back(file);
  }
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const fs::path& output = outputs[at];
    for (const fs::path& input : inputs) {
      if (!is_same_file(output, input == "-" ? "/dev/stdin" : input)) continue;
      fail(Fault::kInput, "{} is an input of this command, and cannot also be its output",
           input == "-" ? name_of(output) : input.string());
    }
    for (const fs::path& other : std::span(outputs).first(at)) {
      if (is_same_output(output, other))
        fail(Fault::kInput, "two outputs of this command cannot both be {}", name_of(output));
    }
  }
}

}  // namespace shardblast::cli
