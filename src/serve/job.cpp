#include "serve/job.hpp"

#include <utility>

#include "support/temporary_folder.hpp"

namespace shardblast::serve {
namespace {

constexpr std::uint64_t kHeldBytes = 256 << 10;

}  // namespace

Answer::Part Answer::append(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes.size() > most_bytes_ - size_) {
    fail(Fault::kOutput,
         "the answer is over the server's -max_answer of {} bytes; send fewer queries at once", most_bytes_);
  }
  if (!file_ && size_ + bytes.size() > kHeldBytes) {
    file_.emplace(File::nameless(temporary_directory(), "an answer in the server's TMPDIR"))
        .write(std::exchange(held_, {}));
  }
  if (file_) {
    file_->write(bytes);
  } else {
    held_ += bytes;
  }
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

void Answer::clear() {
  size_ = 0;
  held_.clear();
  file_.reset();
}

bool Answer::send(Part part, const Send& send) const {
  if (!file_) return send(std::string_view(held_).substr(part.offset, part.size));
  std::string piece;
  for (std::uint64_t sent = 0; sent < part.size; sent += piece.size()) {
    piece.resize(std::min(kHeldBytes, part.size - sent));
    file_->read_at(part.offset + sent, std::as_writable_bytes(std::span(piece)));
    if (!send(piece)) return false;
  }
  return true;
}

Job::Job(Fields fields, const Service& service, Place place)
    : fields_(std::move(fields)),
      request_(read_request(fields_, service.taxonomy)),
      database_name_(request_.database.value_or(service.database)),
      key_(sharing_key(fields_, request_)),
      answer_(service.max_answer),
      place_(std::move(place)) {}

std::string Job::without_queries() const {
  std::string bytes;
  for (const auto& [name, content] : fields_) {
    if (name != "queries") bytes += field(name, content);
  }
  return bytes;
}

void Job::begin() {
  const std::scoped_lock lock(mutex_);
  answer_.clear();
  stage_ = Stage::kRunning;
}

void Job::conclude() {
  if (is_wanted()) return end();
  answer_.clear();  // a ticket that failed is kept for its error alone
}

void Job::refuse(const Error& error) {
  abandon();
  end(error);
}

void Job::end(std::optional<Error> error) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(stage_, Stage::kDone) == Stage::kDone) return;
  error_ = std::move(error);
  place_.reset();
  ended_.notify_all();
}

Job::Stage Job::await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, patience, [&] { return stage_ == Stage::kDone; });
  return stage_;
}

}  // namespace shardblast::serve
