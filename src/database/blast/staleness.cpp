#include "database/blast/staleness.hpp"

#include <algorithm>
#include <fstream>
#include <optional>

#include "support/checksum.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kStampDigits = 16;

fs::path blast_file(const fs::path& name, Molecule molecule, std::string_view kind) {
  return fmt::format("{}.{}{}", name.string(), molecule == Molecule::kProtein ? 'p' : 'n', kind);
}

/// An index or an alias file starts with its date and counts. Nothing for a file that cannot be read.
std::optional<std::string> start_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::string start(4096, '\0');
  file.read(start.data(), static_cast<std::streamsize>(start.size()));
  start.resize(static_cast<std::size_t>(file.gcount()));
  return start;
}

std::optional<std::string> stamp_of(const fs::path& path) {
  const auto start = start_of(path);
  if (!start) return std::nullopt;
  std::error_code error;
  const std::string text = fmt::format("{} {}", fs::file_size(path, error), *start);
  return fmt::format("{:016x}", checksum(std::as_bytes(std::span(text))));
}

void warn_of_newer_files(const Copy& copy, const Notify& notify) {
  for (const std::string_view kind : {"al", "in"}) {
    const fs::path path = blast_file(copy.name, copy.molecule, kind);
    std::error_code error;
    const auto written = fs::last_write_time(path, error);
    if (error || written <= fs::last_write_time(copy.index_file, error)) continue;
    // The link's markers are text, and an index starts with a big-endian version number.
    if (kind == "in" && !start_of(path).value_or("").starts_with('\0')) continue;
    return notify(fmt::format(
        "warning: BLAST+'s {} is newer than {}, which is what shardblast reads; if the sequences have "
        "changed, run 'shardblast import -db {}'",
        path.string(), copy.index_file.string(), copy.name.string()));
  }
}

}  // namespace

bool has_blast_files(const fs::path& name, Molecule molecule) {
  std::error_code error;
  return fs::exists(blast_file(name, molecule, "in"), error) ||
         fs::exists(blast_file(name, molecule, "al"), error);
}

std::string stamp_source(const std::vector<fs::path>& sources, Molecule molecule, const fs::path& copy) {
  constexpr std::size_t kMostSources = 8;  // each costs every search a few reads
  const auto full = [](const fs::path& path) {
    std::error_code error;
    return (fs::weakly_canonical(fs::absolute(path).parent_path(), error) / path.filename()).string();
  };
  const std::string own = full(copy);
  std::vector<std::string> names;
  for (const fs::path& source : sources) {
    if (names.size() < kMostSources && std::ranges::count(names, full(source)) == 0)
      names.push_back(full(source));
  }
  std::string stamps;
  for (const std::string& name : names) {
    for (const std::string_view kind : {"al", "in", "sq", "hr"}) {
      const std::string path = blast_file(name, molecule, kind);
      // A file that is absent now may come with an update: one volume can become several.
      stamps += fmt::format("{} {}\n", stamp_of(path).value_or(std::string(kStampDigits, '0')),
                            path.substr(path.starts_with(own + ".") ? own.size() : 0));
    }
  }
  return stamps;
}

void check_staleness(const Copy& copy, const Notify& notify) {
  if (copy.source_stamps.empty()) return warn_of_newer_files(copy, notify);
  for (const std::string_view line : split(copy.source_stamps, "\n")) {
    const std::string_view stamp = line.substr(0, kStampDigits);
    const std::string place(line.substr(std::min(line.size(), kStampDigits + 1)));
    const bool is_hidden = place.starts_with('.');
    const std::string path = is_hidden ? copy.name.string() + place : place;
    if (stamp_of(path).value_or(std::string(stamp)) == stamp) continue;  // a source may be deleted
    if (is_hidden) {
      fail(Fault::kDatabase,
           "{0} is out of date: BLAST+'s {1} has changed since it was imported; run 'shardblast import -db "
           "{0}' again, or rename its .h5 files to keep the old copy",
           copy.name.string(), path);
    }
    return notify(fmt::format("warning: {} is out of date: BLAST+'s {} has changed since it was imported",
                              copy.name.string(), path));
  }
  if (std::ranges::none_of(split(copy.source_stamps, "\n"),
                           [](std::string_view line) { return line.find(" .") == kStampDigits; }))
    warn_of_newer_files(copy, notify);
}

}  // namespace shardblast
