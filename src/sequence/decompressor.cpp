#include "sequence/decompressor.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <new>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {

Decompressor::Decompressor(const std::filesystem::path& path, std::string name)
    : name_(std::move(name)),
      block_(std::size_t{1} << 17),
      descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      archive_(nullptr, archive_read_free) {
  if (descriptor_ < 0) fail(Fault::kInput, "cannot open {}: {}", name_, system_reason());
  struct stat status{};
  if (path != "-" && ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

Decompressor::~Decompressor() { ::close(descriptor_); }

void Decompressor::open() {
  archive_.reset(archive_read_new());
  if (!archive_) throw std::bad_alloc();
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip_streamable,
        archive_read_support_format_raw, archive_read_support_format_empty}) {
    check(support(archive_.get()) >= ARCHIVE_WARN);
  }
  const auto read_stored = [](archive*, void* self, const void** block) -> la_ssize_t {
    *block = static_cast<Decompressor*>(self)->block_.data();
    return static_cast<Decompressor*>(self)->read_block();
  };
  check(archive_read_open(archive_.get(), this, nullptr, read_stored, nullptr) == ARCHIVE_OK);
  next_member();
}

std::int64_t Decompressor::read_block() {
  const bool may_be_gzip = gzip_.passes();
  ssize_t count = 0;
  do {
    count = ::read(descriptor_, block_.data(), block_.size());
  } while (count < 0 && errno == EINTR);
  if (count < 0) {
    read_error_ = errno;  // an exception may not pass through C
    return ARCHIVE_FATAL;
  }
  if (may_be_gzip) gzip_.start({block_.data(), static_cast<std::size_t>(count)});
  if (may_be_zip_) zip_.add({block_.data(), static_cast<std::size_t>(count)});
  position_ += static_cast<std::uint64_t>(count);
  return count;
}

std::string_view Decompressor::read() {
  if (!archive_) open();  // not sooner: a pipe's first bytes may be long in coming
  while (!has_ended_) {
    const void* bytes = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(archive_.get(), &bytes, &count, &offset);
    check(status == ARCHIVE_OK || status == ARCHIVE_EOF);
    if (count > 0) {
      const std::string_view text(static_cast<const char*>(bytes), count);
      check_member_start(text);
      return text;
    }
    if (status == ARCHIVE_OK) continue;
    next_member();
    if (!has_ended_) return "\n";  // a member may lack its last line end
  }
  return {};
}

bool Decompressor::is_ready(std::chrono::milliseconds patience) const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return ::poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

bool Decompressor::is_zip() const {
  return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

bool Decompressor::is_gzip() const {
  // The last filter is the stored bytes themselves.
  return archive_filter_code(archive_.get(), archive_filter_count(archive_.get()) - 2) == ARCHIVE_FILTER_GZIP;
}

void Decompressor::check(bool succeeded) const {
  if (read_error_ != 0)
    fail(Fault::kInput, "cannot read {}: {}", name_, std::generic_category().message(read_error_));
  if (succeeded) return;
  const char* cause = archive_error_string(archive_.get());
  fail(Fault::kInput, "{}: the compressed file is truncated, corrupt or encrypted: {}", name_,
       cause != nullptr ? cause : "it cannot be unpacked");
}

/// Passes folders, and what macOS adds to a zip.
void Decompressor::next_member() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(archive_.get(), &entry);
    has_ended_ = status == ARCHIVE_EOF;
    check(has_ended_ || status == ARCHIVE_OK || status == ARCHIVE_WARN);
    if (has_ended_) return check_end();
    may_be_zip_ = is_zip() && archive_filter_count(archive_.get()) == 1;
    ++members_;
    const char* name = archive_entry_pathname(entry);
    member_ = name != nullptr && *name != '\0' ? name : "?";
    is_at_member_start_ = true;
    const bool is_extra = archive_entry_filetype(entry) == AE_IFDIR || member_.starts_with("__MACOSX/") ||
                          member_.ends_with(".DS_Store");
    if (!is_extra || !is_zip()) return;
  }
}

/// Else a note beside the sequences would become letters of the last one.
void Decompressor::check_member_start(std::string_view text) {
  const std::size_t start = is_at_member_start_ ? text.find_first_not_of(" \t\r\n\xEF\xBB\xBF") : text.size();
  if (start >= text.size()) return;
  is_at_member_start_ = false;
  const bool is_header = text[start] == '>' || text[start] == '@';
  if (holds_records_ && !is_header)
    fail(Fault::kInput, "{}: its member {} does not start with a FASTA or FASTQ header", name_, member_);
  holds_records_ = is_header || text.find("\n>") != std::string_view::npos;
}

void Decompressor::check_end() {
  if (may_be_zip_ && is_zip()) {
    while (read_block() > 0) {
    }
    check(true);
    if (!zip_.passes(position_, members_))
      fail(Fault::kInput, "{}: the zip file is truncated, corrupt or joined to another", name_);
  }
  if (is_zip() || archive_filter_count(archive_.get()) == 1) return;
  // Where joined streams have a damaged signature, libarchive just stops.
  if (std::cmp_less(archive_filter_bytes(archive_.get(), -1), position_) || read_block() != 0)
    fail(Fault::kInput, "{}: the compressed file is corrupt: other bytes follow its end", name_);
  if (is_gzip() && !gzip_.passes())
    fail(Fault::kInput, "{}: the gzip file is corrupt: its checksum is wrong", name_);
}

}  // namespace shardblast
