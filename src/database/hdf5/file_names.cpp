#include "database/hdf5/file_names.hpp"

#include <fcntl.h>

#include <algorithm>
#include <iterator>
#include <string_view>

#include "database/hdf5/format.hpp"
#include "support/fail.hpp"
#include "support/file.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

StoredName second_of(const fs::path& name, Molecule molecule) {
  return {name, fmt::format(".{}.h5", dbtype_of(molecule))};
}

std::vector<StoredName> variants_of(const fs::path& name) {
  return {{name}, second_of(name, Molecule::kProtein), second_of(name, Molecule::kNucleotide)};
}

bool has_index(const StoredName& name) {
  std::error_code error;
  return fs::exists(index_path(name), error);
}

/// Whether the text is the prefix, so many hex digits, and the suffix.
bool has_form(std::string_view text, const std::string& prefix, std::size_t digits, std::string_view suffix) {
  return text.size() == prefix.size() + digits + suffix.size() && text.starts_with(prefix) &&
         text.ends_with(suffix) &&
         text.substr(prefix.size(), digits).find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

fs::path index_path(const StoredName& name) { return name.name.string() + ".index" + name.ending; }

fs::path data_file_path(const StoredName& name, std::uint64_t id) {
  return fmt::format("{}.{:016x}{}", name.name.string(), id, name.ending);
}

// Not NAME.lock, which a pipeline may hold around its call of makedb.
fs::path lock_path(const fs::path& name) { return name.string() + ".makedb-lock"; }

std::optional<StoredName> find_stored(const fs::path& name, Molecule molecule) {
  if (StoredName second = second_of(name, molecule); has_index(second)) return second;
  StoredName first{name};
  if (has_index(first) && open_database_file(index_path(first)).text("dbtype") == dbtype_of(molecule))
    return first;
  return std::nullopt;
}

StoredName name_to_write(const fs::path& name, Molecule molecule) {
  StoredName first{name};
  StoredName second = second_of(name, molecule);
  if (has_index(second)) return second;
  if (!has_index(first)) return first;
  File(index_path(first), O_RDONLY, Fault::kDatabase).close();  // one that we may not read is not damaged
  try {
    return Hdf5File::open(index_path(first)).text("dbtype") == dbtype_of(molecule) ? first : second;
  } catch (const Error&) {
    return first;  // building again is the cure for damage
  }
}

std::optional<StoredName> name_of_index(const fs::path& file) {
  const std::string path = file.string();
  for (const StoredName& variant : variants_of("")) {
    if (const std::string tail = index_path(variant).string(); path.ends_with(tail))
      return StoredName{path.substr(0, path.size() - tail.size()), variant.ending};
  }
  return std::nullopt;
}

std::vector<fs::path> files_named_for(const StoredName& name) {
  const std::string data = name.name.filename().string() + ".";
  const std::string unfinished = index_path(name).filename().string() + ".";
  const fs::path folder = name.name.parent_path();
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error); entry != end(entry); entry.increment(error)) {
    const std::string file = entry->path().filename().string();
    if (has_form(file, data, 16, name.ending) || has_form(file, unfinished, 8, ".partial"))
      files.push_back(folder / file);
  }
  return files;
}

std::vector<fs::path> all_files_of(const fs::path& name) {
  std::vector<fs::path> files{lock_path(name)};
  for (const StoredName& variant : variants_of(name)) {
    files.push_back(index_path(variant));
    std::ranges::copy(files_named_for(variant), std::back_inserter(files));
  }
  return files;
}

}  // namespace shardblast
