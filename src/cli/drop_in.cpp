#include "cli/drop_in.hpp"

#include <fcntl.h>
#include <tbb/global_control.h>

#include <array>

#include "cli/commands/commands.hpp"
#include "database/search_path.hpp"
#include "output/search_summary.hpp"
#include "shardblast/shardblast.hpp"
#include "support/file.hpp"

namespace shardblast::cli {
namespace {

/// cmake/Links.cmake makes a link for each of these and of kPrograms.
constexpr auto kTools = std::to_array<Link>({
    {.name = "makeblastdb", .command = "makedb"},
    {.name = "blastdbcmd", .command = "dbcmd"},
    {.name = "psiblast", .command = "psiblast"},
});

constexpr std::string_view kMarker = "This file marks a shardblast database, which BLAST+ cannot read.\n";

void leave_markers(const std::string& database, bool is_protein) {
  // Pipelines mostly look for the index, so it comes last.
  for (const std::string_view ending : {"hr", "sq", "in"}) {
    const std::string path = fmt::format("{}.{}{}", database, is_protein ? 'p' : 'n', ending);
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) continue;  // it may be BLAST+'s own
    File file(path, O_WRONLY | O_CREAT | O_EXCL, Fault::kOutput);
    file.write(kMarker);
    file.close();
  }
}

}  // namespace

std::optional<Link> find_link(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const ProgramTraits& program : kPrograms) {
    if (name == program.name) return Link{program.name, program.name};
  }
  for (const Link& tool : kTools) {
    if (name == tool.name) return tool;
  }
  return std::nullopt;
}

std::string blast_version_text(const Link& link) {
  return fmt::format("{}: {}\n Package: shardblast {}\n", link.name, kBlastVersion, version());
}

void run_makeblastdb(Arguments arguments) {
  if (find_flag(arguments, "config"))
    fail(Fault::kInput, "makeblastdb has no -config; use shardblast makedb");
  std::optional<tbb::global_control> one_thread;
  if (!find_flag(arguments, "num_threads"))
    one_thread.emplace(tbb::global_control::max_allowed_parallelism, 1);
  run_makedb(arguments);
  if (find_flag(arguments, "help") || find_flag(arguments, "h")) return;
  std::string database = find_flag(arguments, "out").value_or("");
  if (database.empty()) {
    database = find_flag(arguments, "in").value_or("");
    if (!std::filesystem::exists(database)) database = split_names(database).at(0);
  }
  leave_markers(database, find_flag(arguments, "dbtype") == "prot");
}

}  // namespace shardblast::cli
