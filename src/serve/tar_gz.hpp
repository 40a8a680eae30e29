#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <utility>

#include "serve/http.hpp"

namespace shardblast::serve {

/// An archive that is sent as it is written.
class TarGz {
 public:
  explicit TarGz(Send send) : send_(std::move(send)) {
    const auto pass_on = [](archive*, void* own, const void* bytes, std::size_t size) -> la_ssize_t {
      const bool is_sent = static_cast<TarGz*>(own)->send_({static_cast<const char*>(bytes), size});
      return is_sent ? static_cast<la_ssize_t>(size) : -1;
    };
    check(archive_ && archive_write_set_format_pax_restricted(archive_.get()) == ARCHIVE_OK &&
          archive_write_add_filter_gzip(archive_.get()) == ARCHIVE_OK &&
          archive_write_set_bytes_in_last_block(archive_.get(), 1) == ARCHIVE_OK &&
          archive_write_open(archive_.get(), this, nullptr, pass_on, nullptr) == ARCHIVE_OK);
  }

  void start_file(const char* name, std::uint64_t bytes) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    check(entry != nullptr);
    archive_entry_set_pathname(entry.get(), name);
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(bytes));
    check(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
  }
  bool write(std::string_view bytes) {
    return archive_write_data(archive_.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  }
  void finish() { check(archive_write_close(archive_.get()) == ARCHIVE_OK); }

  static void check(bool succeeded) {
    if (!succeeded) fail(Fault::kOutput, "cannot send an archive");
  }

 private:
  Send send_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

}  // namespace shardblast::serve
