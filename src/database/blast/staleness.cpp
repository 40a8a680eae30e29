#include "database/blast/staleness.hpp"

#include <algorithm>
#include <fstream>
#include <optional>

#include "database/hdf5/stored_index.hpp"
#include "support/checksum.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kStampDigits = 16;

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

/// The first file that differs from its stamp. A source may be deleted.
std::optional<std::string> changed_file(const fs::path& copy, std::string_view stamps) {
  for (const std::string_view line : split(stamps, "\n")) {
    const std::string_view stamp = line.substr(0, kStampDigits);
    const std::string place(line.substr(std::min(line.size(), kStampDigits + 1)));
    std::string path = place.starts_with('.') ? copy.string() + place : place;
    if (stamp_of(path).value_or(std::string(stamp)) != stamp) return path;
  }
  return std::nullopt;
}

}  // namespace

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
      const std::string path = Name{name, molecule}.file(kind);
      // A file that is absent now may come with an update: one volume can become several.
      stamps += fmt::format("{} {}\n", stamp_of(path).value_or(std::string(kStampDigits, '0')),
                            path.substr(path.starts_with(own + ".") ? own.size() : 0));
    }
  }
  return stamps;
}

bool is_current_copy(const Name& name, const StoredName& stored) {
  const std::string stamps = read_index(stored).source_stamps;
  if (std::ranges::any_of(split(stamps, "\n"),
                          [](std::string_view line) { return line.find(" .") == kStampDigits; }))
    return !changed_file(name.path, stamps);
  std::error_code error;
  const auto written = fs::last_write_time(index_path(stored), error);
  return fs::last_write_time(name.file("al"), error) <= written &&
         (!name.has_index() || fs::last_write_time(name.file("in"), error) <= written);
}

void check_source(const fs::path& copy, const std::string& stamps, const Notify& notify) {
  if (const auto path = changed_file(copy, stamps))
    notify(fmt::format("warning: {} is out of date: BLAST+'s {} has changed since it was imported",
                       copy.string(), *path));
}

}  // namespace shardblast::blast
