#include "support/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>

#include "support/fail.hpp"
#include "support/leftovers.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

fs::path first_descriptor() {
  std::error_code error;
  return fs::weakly_canonical("/proc/self/fd", error) / "1";
}

/// Room for the text until it is whole. A writable file may lie in a folder that is not.
File open_draft(const fs::path& destination) {
  try {
    return File::nameless(follow_links(destination).parent_path(), destination.string());
  } catch (const Error&) {
    const fs::path temporary = temporary_directory();
    return File::nameless(temporary,
                          fmt::format("the text of {} in {}", destination.string(), temporary.string()));
  }
}

}  // namespace

fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path name = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks; ++links) {
    if (const fs::path folder = fs::canonical(name.parent_path(), error); !error)
      name = folder / name.filename();
    // After set_aside_standard_output(), that link leads to standard error.
    if (!fs::is_symlink(name, error) || name == first_descriptor()) return name;
    name = name.parent_path() / fs::read_symlink(name);
  }
  fail(Fault::kInput, "cannot open {}: its links go round in a circle", path.string());
}

bool is_standard_output(const fs::path& path) {
  std::error_code error;
  return path == "-" || follow_links(path) == first_descriptor() ||
         fs::equivalent(path, File::standard_output_path(), error);
}

Output::Output(const fs::path& destination) : destination_(destination) {
  std::error_code error;
  const fs::file_status status = fs::status(destination, error);
  if (!destination.has_filename() || fs::is_directory(status))
    fail(Fault::kInput, "the output must be a file, and '{}' names none", destination.string());
  if (is_standard_output(destination)) {
    file_.emplace(File::standard_output());
  } else if (fs::is_regular_file(status)) {
    // Not by opening it: those who watch the file would take the closing for the end.
    if (::faccessat(AT_FDCWD, destination.c_str(), W_OK, AT_EACCESS) != 0)
      fail(Fault::kInput, "cannot open {}: {}", destination.string(), system_reason());
    file_.emplace(open_draft(destination));
    is_copied_ = true;
  } else if (fs::exists(status)) {
    file_.emplace(destination, O_WRONLY, Fault::kOutput);
  } else {
    if (fs::is_symlink(destination, error)) destination_ = follow_links(destination);
    file_.emplace(new_file_.emplace(destination_).path(), O_WRONLY, Fault::kOutput, destination.string());
  }
}

void Output::check(const fs::path& destination) {
  if (std::error_code error; !fs::is_fifo(destination, error)) Output{destination};
}

void Output::copy_to_destination() const {
  const File& draft = file_.value();
  const std::uint64_t bytes = draft.size();
  const Uninterrupted whole;
  // With O_CREAT, Linux may refuse another user's file in a sticky folder.
  std::error_code error;
  File file(destination_, fs::exists(destination_, error) ? O_WRONLY : O_WRONLY | O_CREAT, Fault::kOutput);
  file.reserve(bytes);  // so that a full disk leaves the earlier text
  file.truncate(0);
  draft.read_in_pieces(bytes, [&](std::string_view piece) { file.write(piece); });
  file.sync();
  file.close();
}

void Output::finish() {
  if (is_copied_) copy_to_destination();
  file_.value().close();
  if (new_file_) new_file_->publish(destination_);
}

}  // namespace shardblast
