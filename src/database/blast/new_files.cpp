#include "database/blast/new_files.hpp"

#include <algorithm>
#include <regex>

#include "database/hdf5/stored_index.hpp"
#include "support/fail.hpp"

namespace shardblast::blast {
namespace {

namespace fs = std::filesystem;

/// The files beside it whose names are `start` and then such a rest.
std::vector<fs::path> files_like(const fs::path& start, const std::regex& rest) {
  const std::string prefix = start.filename();
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(start.parent_path() / ".", error); entry != end(entry);
       entry.increment(error)) {
    const std::string file = entry->path().filename();
    if (file.starts_with(prefix) && std::regex_match(file.substr(prefix.size()), rest))
      found.push_back(start.parent_path() / file);
  }
  return found;
}

/// Lower for what a reader opens earlier.
int turn_of(std::string_view ending) { return ending.ends_with("al") ? 0 : ending.ends_with("in") ? 1 : 2; }

}  // namespace

std::vector<fs::path> replaced_files(const Name& name) {
  std::vector<fs::path> files = name.files();
  // A database of its own may be called NAME.2024, so only volumes that count up from 00 and share the
  // look-ups go.
  for (std::uint32_t volume = 0; name.has("al"); ++volume) {
    const Name own{fmt::format("{}.{:02}", name.path.string(), volume), name.molecule};
    if (!own.has("in") || own.has("db")) break;
    std::ranges::copy(own.files(), std::back_inserter(files));
  }
  // Marks stand for a database that the link once made in our own format.
  if (const auto stored = find_stored(name.path, name.molecule);
      stored && name.has("in") && !name.has_index()) {
    files.push_back(index_path(*stored));
    std::ranges::copy(files_named_for(*stored), std::back_inserter(files));
  }
  return files;
}

NewFiles::NewFiles(Name name) : name_(std::move(name)) {
  std::error_code ignored;  // a stray file wastes space and does no other harm
  for (const fs::path& file : files_like(name_.file(""), std::regex(R"([a-z]{2}\.[0-9a-f]{8}\.partial)")))
    fs::remove(file, ignored);
}

Name NewFiles::name_of(Owner owner) const {
  if (!owner || volumes_ == 1) return name_;
  return {volume_path(name_.path, *owner, volumes_), name_.molecule};
}

const fs::path& NewFiles::add(Owner owner, std::string_view kind) {
  if (owner) volumes_ = std::max(volumes_, *owner + 1);
  entries_.push_back({owner, std::string(kind)});
  return files_.emplace_back(name_.file(kind)).path();
}

void NewFiles::write(Owner owner, std::string_view kind, std::string_view bytes) {
  BufferedFile file = open(owner, kind);
  file.write(bytes);
  file.close();
}

std::vector<NewFiles::Listed> NewFiles::list() const {
  std::vector<Listed> listed;
  listed.reserve(entries_.size());
  for (std::size_t at = 0; at < entries_.size(); ++at)
    listed.push_back(
        {name_of(entries_[at].owner).file(entries_[at].kind).filename(), file_size(files_[at].path())});
  std::ranges::sort(listed, {}, &Listed::name);
  return listed;
}

bool NewFiles::publish() {
  // While the old database is still whole, and so that it is missing only for a moment.
  for (const PendingFile& file : files_) File(file.path(), O_WRONLY, Fault::kOutput, name_.path).sync();
  std::vector<fs::path> old = replaced_files(name_);
  std::ranges::stable_sort(old, {}, [](const fs::path& file) { return turn_of(file.native()); });
  const Uninterrupted until_named;
  std::error_code error;
  for (const fs::path& file : old) {
    if (fs::remove(file, error); error)
      fail(Fault::kOutput, "cannot remove {}: {}", file.string(), error.message());
  }
  for (int turn = 2; turn >= 0; --turn) {
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (turn_of(entries_[at].kind) != turn) continue;
      const fs::path name = name_of(entries_[at].owner).file(entries_[at].kind);
      if (fs::rename(files_[at].path(), name, error); error)
        fail(Fault::kOutput, "cannot create {}: {}", name.string(), error.message());
    }
  }
  File(fs::absolute(name_.path).parent_path(), O_RDONLY | O_DIRECTORY, Fault::kOutput).sync();
  return !old.empty();
}

}  // namespace shardblast::blast
