// A request on the server, from its arrival until its answer has left.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "search/participant.hpp"
#include "serve/http.hpp"
#include "serve/request.hpp"
#include "support/file.hpp"

namespace shardblast::serve {

/// What a server has, and allows.
struct Service {
  std::string database;  ///< as -db
  std::string stamp;
  std::string masks;
  std::vector<std::filesystem::path> files;
  std::string files_stamp;
  std::optional<std::filesystem::path> taxonomy;
  std::vector<std::filesystem::path> taxonomy_folders;
  std::uint64_t max_request = 0;
  std::uint64_t max_answer = 0;
  std::uint32_t max_queue = 0;
};

/// A request's place within -max_queue, which is free again when its last copy goes.
using Place = std::shared_ptr<void>;

/// Bytes that wait for their client, so that no search waits for one. Past a few, they are in a nameless
/// file.
class Answer {
 public:
  struct Part {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit Answer(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  /// Safe from many threads, unlike the rest.
  Part append(std::string_view bytes);
  void clear();
  [[nodiscard]] Part whole() const { return {0, size_}; }
  /// False if `send` was.
  [[nodiscard]] bool send(Part part, const Send& send) const;

 private:
  std::uint64_t most_bytes_;
  std::mutex mutex_;
  std::uint64_t size_ = 0;
  std::string held_;
  std::optional<File> file_;
};

/// Each protocol derives one, which fills the answer.
class Job : public Participant {
 public:
  enum class Stage { kWaiting, kRunning, kDone };

  Job(Fields fields, const Service& service, Place place);

  [[nodiscard]] const Queries& queries() const final { return request_.queries; }
  [[nodiscard]] const FormatOptions& format() const final { return request_.format; }
  [[nodiscard]] const std::string& database_name() const final { return database_name_; }
  [[nodiscard]] bool is_wanted() const final { return !unwanted_.stop_requested(); }
  void refuse(const Error& error) final;

  [[nodiscard]] const SearchOptions& options() const { return request_.options; }
  /// From which the other ranks read the options.
  [[nodiscard]] std::string without_queries() const;
  [[nodiscard]] bool can_share_with(const Job& other) const { return !key_.empty() && key_ == other.key_; }
  void forbid_sharing() { key_.clear(); }

  /// Before each try.
  void begin();
  /// After a scan that gave its answer, or in which it ceased to be wanted.
  void conclude();
  /// The client has gone.
  void abandon() { unwanted_.request_stop(); }
  [[nodiscard]] std::stop_token unwanted() const { return unwanted_.get_token(); }
  /// Waits this long at most for kDone.
  Stage await(std::chrono::milliseconds patience);
  /// Once it is done.
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  /// Likewise.
  [[nodiscard]] std::uint64_t answer_bytes() const { return error_ ? 0 : answer_.whole().size; }

 protected:
  cli::SearchRequest& request() { return request_; }
  Answer& answer() { return answer_; }

 private:
  /// Only the first call counts.
  void end(std::optional<Error> error = std::nullopt);

  const Fields fields_;
  cli::SearchRequest request_;
  std::string database_name_;
  std::string key_;
  Answer answer_;
  std::stop_source unwanted_;
  std::mutex mutex_;
  std::condition_variable ended_;
  Stage stage_ = Stage::kWaiting;
  std::optional<Error> error_;
  Place place_;
};

}  // namespace shardblast::serve
