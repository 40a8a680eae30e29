#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shardblast {

class Decompressor;

/// A file, or text in memory that outlives its readers. Messages call either by the path.
struct TextSource {
  // NOLINTBEGIN(misc-explicit-constructor): wherever a source is taken, so is a file's name
  TextSource(std::filesystem::path file = {}) : path(std::move(file)) {}
  TextSource(const std::string& file) : path(file) {}
  TextSource(const char* file) : path(file) {}
  // NOLINTEND(misc-explicit-constructor)
  TextSource(std::filesystem::path name, std::optional<std::string_view> content)
      : path(std::move(name)), text(content) {}

  std::filesystem::path path;
  std::optional<std::string_view> text;
};

/// A plain or compressed text file, read in order, that knows which line it is on. "-" is standard input.
class TextInput {
 public:
  explicit TextInput(const TextSource& source);
  TextInput(TextInput&& other) noexcept;
  TextInput& operator=(TextInput&& other) noexcept;
  ~TextInput();

  /// The bytes that come next: at least `wanted` of them unless the file ends sooner.
  std::string_view ahead(std::size_t wanted = 1) {
    if (rest_.size() < wanted) refill(wanted);
    return rest_;
  }
  void skip(std::size_t bytes) { rest_.remove_prefix(bytes); }

  /// The bytes that come next, without waiting for any.
  [[nodiscard]] std::string_view at_hand() const { return rest_; }
  [[nodiscard]] bool is_pipe() const;
  enum class Arrival { kMore, kNone, kEnd };
  /// Adds to those at hand what a pipe sends within this time.
  Arrival await_more(std::chrono::milliseconds patience);

  static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }
  /// Passes the LF, CR or CR LF that comes next.
  void skip_line_end() {
    skip(ahead().starts_with('\r') && ahead(2).starts_with("\r\n") ? 2 : 1);
    ++line_;
  }
  /// Passes the rest of the line, and appends it to `text` if given. Stops with an error past `limit` bytes.
  void take_line(std::string* text, std::size_t limit);

  /// In bytes of text, estimated for a compressed file. Nothing for a pipe.
  struct Extent {
    std::uint64_t read;
    std::uint64_t left;
  };
  [[nodiscard]] std::optional<Extent> extent() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t line() const { return line_; }
  [[noreturn]] void reject(std::uint64_t line, std::string_view cause) const;

 private:
  void refill(std::size_t wanted);

  std::string name_;
  std::unique_ptr<Decompressor> source_;
  bool has_ended_ = false;
  std::uint64_t filled_ = 0;
  std::vector<char> buffer_;
  std::string_view rest_;
  std::uint64_t line_ = 1;
};

}  // namespace shardblast
