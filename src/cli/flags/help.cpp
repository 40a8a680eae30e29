#include "cli/flags/help.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cli/commands/commands.hpp"
#include "output/search_summary.hpp"

namespace shardblast::cli {
namespace {

/// Pipelines tell BLAST+ and its version by these words.
constexpr auto kDescriptions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"blastp", "Protein-Protein BLAST"},
    {"blastn", "Nucleotide-Nucleotide BLAST"},
    {"blastx", "Translated Query-Protein Subject BLAST"},
    {"tblastn", "Protein Query-Translated Subject BLAST"},
    {"tblastx", "Translated Query-Translated Subject BLAST"},
    {"psiblast", "Position-Specific Initiated BLAST"},
    {"blast_formatter", "Stand-alone BLAST formatter client, version"},
    {"makeblastdb", "Application to create BLAST databases, version"},
    {"blastdbcmd", "BLAST database client, version"},
    {"blastdb_aliastool", "Application to create BLAST database aliases, version"},
});

/// Appends the words to the line, and to as many more as they need.
std::string filled(std::string line, const auto& words, std::size_t indent, std::size_t width) {
  std::string text;
  for (const std::string_view word : words) {
    if (line.size() + word.size() >= width) text += std::exchange(line, std::string(indent, ' ')) + "\n";
    line.append(" ").append(word);
  }
  return text + line + "\n";
}

std::string blast_usage(std::string_view name, std::span<const FlagGroup> groups) {
  std::vector<std::string> words{"[-h]", "[-help]"};
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      if (flag.name == "h" || flag.name == "help") continue;
      words.push_back(
          fmt::format("[-{}{}{}]", flag.name, flag.value_name.empty() ? "" : " ", flag.value_name));
    }
  }
  const auto* entry = std::ranges::find(kDescriptions, name, [](const auto& pair) { return pair.first; });
  return fmt::format("USAGE\n{}\nDESCRIPTION\n   {} {}\n", filled(fmt::format("  {}", name), words, 3, 78),
                     entry != kDescriptions.end() ? entry->second : name, kBlastVersion);
}

}  // namespace

std::string help_text(std::string_view usage, std::span<const FlagGroup> groups, bool is_brief) {
  constexpr std::size_t kIndent = 28;
  const bool is_link = !link_name().empty();
  std::string text =
      is_link ? blast_usage(link_name(), groups) : fmt::format("Usage: shardblast {}\n", usage);
  if (is_link && is_brief)
    return text + "\nUse '-help' to print detailed descriptions of command line arguments\n";
  for (const FlagGroup& group : groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      const std::string help = flag.help + (flag.fallback ? " (default " + *flag.fallback + ")" : "");
      text += filled(fmt::format("{:{}}", fmt::format("  -{} {}", flag.name, flag.value_name), kIndent),
                     split(help), kIndent, 100);
    }
  }
  return text;
}

}  // namespace shardblast::cli
