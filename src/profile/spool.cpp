#include "profile/spool.hpp"

#include <utility>

#include "support/fail.hpp"

namespace shardblast {

Spool::Ticket Spool::put(std::string bytes) {
  const std::uint64_t size = bytes.size();
  const std::scoped_lock lock(mutex_);
  if (size <= room_) {
    room_ -= size;
    return {.held = std::move(bytes), .size = size};
  }
  if (!file_) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
    if (error)
      fail(Fault::kOutput, "the hits of earlier rounds need TMPDIR, or more -host_memory: {}",
           error.message());
    file_.emplace(File::nameless(folder, fmt::format("the hits of earlier rounds in {}", folder.string())));
  }
  file_->write_at(filled_, std::as_bytes(std::span(bytes)));
  return {.offset = std::exchange(filled_, filled_ + size), .size = size};
}

std::string Spool::take(Ticket ticket) const {
  if (ticket.held.size() != ticket.size) {
    ticket.held.resize(ticket.size);
    file_.value().read_at(ticket.offset, std::as_writable_bytes(std::span(ticket.held)));
  }
  return std::move(ticket.held);
}

}  // namespace shardblast
