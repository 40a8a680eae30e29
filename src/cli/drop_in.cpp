#include "cli/drop_in.hpp"

#include <array>

#include "output/search_summary.hpp"
#include "settings/program.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast::cli {
namespace {

/// cmake/Links.cmake makes a link for each of these and of kPrograms.
constexpr auto kTools = std::to_array<Link>({
    {.name = "blast_formatter", .command = "format"},
    {.name = "makeblastdb", .command = "makeblastdb"},
    {.name = "blastdbcmd", .command = "dbcmd"},
    {.name = "blastdb_aliastool", .command = "aliastool"},
    {.name = "psiblast", .command = "psiblast"},
});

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

}  // namespace shardblast::cli
