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

std::vector<fs::path> databases_in(const fs::path& folder, bool recursive) {
  const std::string ending = index_path("").string();
  std::vector<fs::path> names;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && file != end; file.increment(error)) {
    if (!recursive) file.disable_recursion_pending();
    if (const std::string path = file->path().string(); path.ends_with(ending))
      names.emplace_back(path.substr(0, path.size() - ending.size()));
  }
  if (error) fail(Fault::kInput, "cannot list {}: {}", folder.string(), error.message());
  std::ranges::sort(names);
  return names;
}

std::string list_field(char letter, const fs::path& name, const Index& index) {
  switch (letter) {
    case 'f':
      return name.string();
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
      std::uint64_t bytes = fs::file_size(index_path(name));
      for (const std::uint64_t id : index.volumes()) bytes += fs::file_size(volume_path(name, id));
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

std::string list_text(const fs::path& folder, bool recursive, std::optional<Molecule> molecule,
                      std::string_view outfmt) {
  std::string text;
  for (const fs::path& name : databases_in(folder, recursive)) {
    const Index index = read_index(name);
    if (molecule.value_or(index.molecule) == index.molecule)
      expand_fields(outfmt, text, [&](char letter) { text += list_field(letter, name, index); });
  }
  return text;
}

}  // namespace shardblast::cli
