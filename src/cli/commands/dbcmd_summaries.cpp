// dbcmd -info and -list.
#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "cli/commands/dbcmd.hpp"
#include "output/numbers.hpp"
#include "support/fail.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

/// Callers take any other version for a database that is out of date.
constexpr std::string_view kBlastDatabaseVersion = "5";

std::string date_of(const Index& index) {
  std::tm time{};
  if (::strptime(index.created.c_str(), "%FT%TZ", &time) == nullptr) return index.created;
  return fmt::format("{0:%b} {1}, {0:%Y}  {2}:{0:%M %p}", time, time.tm_mday, (time.tm_hour + 11) % 12 + 1);
}

std::string list_field(char letter, const ListedDatabase& database) {
  const Index& index = database.index;
  switch (letter) {
    case 'f':
      return database.name.string();
    case 'p':
      return index.molecule == Molecule::kProtein ? "Protein" : "Nucleotide";
    case 't':
      return index.title;
    case 'd':
      return date_of(index);
    case 'l':
      return std::to_string(index.letters());
    case 'n':
      return std::to_string(index.records());
    case 'v':
      return std::string(kBlastDatabaseVersion);
    case 'U': {
      std::uint64_t bytes = 0;
      for (const fs::path& file : database.files) bytes += fs::file_size(file);
      return std::to_string(bytes);
    }
    default:
      fail(Fault::kInput, "-list_outfmt has no field %{}; -help lists them", letter);
  }
}

}  // namespace

void expand_fields(std::string_view outfmt, std::string& text, const std::function<void(char)>& field) {
  for (std::size_t at = 0; at < outfmt.size(); ++at) {
    const bool is_escape = outfmt[at] == '%' && at + 1 < outfmt.size();
    if (is_escape) ++at;
    if (!is_escape || outfmt[at] == '%') {
      text += outfmt[at];
    } else {
      field(outfmt[at]);
    }
  }
  text += '\n';
}

std::string info_text(const Database& database) {
  const Index& index = database.index();
  std::string text = fmt::format(
      "Database: {0}\n\t{1} sequences; {2} total {3}\n\nDate: {4}\tLongest sequence: {5} {3}\n\n"
      "BLASTDB Version: {6}\n\nVolumes:\n",
      index.title, with_commas(index.records()), with_commas(index.letters()),
      index.molecule == Molecule::kProtein ? "residues" : "bases", date_of(index), with_commas(index.longest),
      kBlastDatabaseVersion);
  for (const fs::path& name : database.names())
    text += fmt::format("\t{}\n", fs::absolute(name).lexically_normal().string());
  return text;
}

std::string list_text(const std::vector<ListedDatabase>& databases, std::optional<Molecule> molecule,
                      std::string_view outfmt) {
  std::string text;
  for (const ListedDatabase& database : databases) {
    if (!molecule || molecule == database.index.molecule)
      expand_fields(outfmt, text, [&](char letter) { text += list_field(letter, database); });
  }
  return text;
}

}  // namespace shardblast::cli
