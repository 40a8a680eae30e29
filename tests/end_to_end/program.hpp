// Runs the real program. The environment variables SHARDBLAST_PROGRAM and SHARDBLAST_MPIEXEC replace the
// paths that the build found, so that the tests can be copied to another machine.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "tests/support/files.hpp"
#include "tests/support/skipping.hpp"

namespace shardblast::testing {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// What goes before the program's name in a shell's command.
inline std::string launcher(int ranks) {
  // Lets Open MPI 4 and 5 run as root, with more ranks than cores, and with no network but the loopback.
  constexpr std::string_view kOpenMpi =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none "
      "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1 "
      "OMPI_MCA_odls_base_sigkill_timeout=0";
  return ranks == 0 ? ""
                    : fmt::format("{} '{}' -n {}", kOpenMpi,
                                  environment_or("SHARDBLAST_MPIEXEC", SHARDBLAST_MPIEXEC), ranks);
}

inline fs::path program_path() {
  return fs::absolute(environment_or("SHARDBLAST_PROGRAM", SHARDBLAST_PROGRAM));
}

/// A test with a working folder of its own. Arguments are a shell's, so they may quote and redirect.
class ProgramTest : public ::testing::Test {
 protected:
  /// 0 ranks is without a launcher.
  Outcome run(const std::string& arguments, int ranks = 0) const {
    return run_file(program_path(), arguments, ranks);
  }

  Outcome run_file(const fs::path& file, const std::string& arguments, int ranks = 0) const {
    const Scratch temporary;
    const std::string command = fmt::format(
        "cd '{0}' && exec </dev/null >'{1}/out' 2>'{1}/err' && TMPDIR='{1}' {2} '{3}' {4}",
        folder.path().string(), temporary.path().string(), launcher(ranks), file.string(), arguments);
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(temporary / "out"),
            read_file(temporary / "err")};
  }

  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& arguments, int ranks = 0) const {
    const Outcome outcome = run(arguments, ranks);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.out;
  }

  /// Copies in the stored queries and subjects, and makes the database DB.
  void use_stored_proteins() const {
    for (const char* name : {"queries.fa", "peptides.fa", "subjects.fa"})
      folder.write(name, read_file(data_file(name)));
    output_of("makedb -in subjects.fa -dbtype prot -out DB -chunk_letters 1000");
  }

  /// Of the search that wrote run.json.
  void expect_peak_within(std::uint64_t bytes) const {
    const std::uint64_t peak =
        nlohmann::json::parse(read_file(folder / "run.json")).at("ranks").at(0).at("peak_host_bytes");
    EXPECT_GT(peak, 0);
    EXPECT_LE(kIsSanitized ? 0 : peak, bytes);
  }

  /// The program's own reason, to skip with; or nothing if it finds a GPU.
  std::optional<std::string> why_no_gpu() const {
    std::string err =
        run(fmt::format("blastp -device gpu -subject '{}'", data_file("peptides.fa").string())).err;
    if (err.find("there is no GPU") == std::string::npos) return std::nullopt;
    return excuse_gpu_test(err);
  }

  Scratch folder;
};

}  // namespace shardblast::testing
