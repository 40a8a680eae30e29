#include "sequence/text_input.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "support/fail.hpp"

namespace shardblast {

void TextInput::Closer::operator()(gzFile_s* file) const { gzclose_r(file); }

TextInput::TextInput(const TextSource& source)
    : name_(source.path == "-" ? "standard input" : source.path.string()) {
  if (source.text) {
    rest_ = *source.text;
    filled_ = rest_.size();
    return;
  }
  const std::filesystem::path& path = source.path;
  buffer_.resize(std::size_t{1} << 18);
  file_.reset(path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"));
  if (!file_) fail(Fault::kInput, "cannot open {}: {}", name_, system_reason());
  if (gzbuffer(file_.get(), 1U << 16) != 0) fail(Fault::kMemory, "cannot buffer {}", name_);
  if (std::error_code error; path != "-" && std::filesystem::is_regular_file(path, error))
    file_bytes_ = std::filesystem::file_size(path);
}

void TextInput::refill(std::size_t wanted) {
  if (!file_) return;
  std::size_t size = rest_.size();
  std::ranges::copy(std::string(rest_), buffer_.begin());
  while (size < wanted) {
    const int count =
        gzread(file_.get(), buffer_.data() + size, static_cast<unsigned>(buffer_.size() - size));
    if (count > 0) {
      size += static_cast<std::size_t>(count);
      filled_ += static_cast<std::size_t>(count);
      continue;
    }
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_OK) break;
    if (status == Z_ERRNO) fail(Fault::kInput, "cannot read {}: {}", name_, system_reason());
    reject(line_, status == Z_BUF_ERROR ? "the gzip file is truncated" : "the gzip file is corrupt");
  }
  rest_ = {buffer_.data(), size};
}

void TextInput::take_line(std::string* text, std::size_t limit) {
  std::size_t taken = 0;
  for (std::string_view bytes = ahead(); !bytes.empty(); bytes = ahead()) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if(bytes, ends_line) - bytes.begin());
    taken += size;
    if (taken > limit) reject(line_, fmt::format("the line is longer than the limit of {} bytes", limit));
    if (text != nullptr) text->append(bytes.substr(0, size));
    skip(size);
    if (size < bytes.size()) {
      skip_line_end();
      return;
    }
  }
}

std::optional<TextInput::Extent> TextInput::extent() const {
  if (!file_) return Extent{filled_ - rest_.size(), rest_.size()};
  if (!file_bytes_) return std::nullopt;
  const auto consumed = static_cast<double>(gzoffset(file_.get()));
  const double expansion = filled_ > 0 && consumed > 0 ? static_cast<double>(filled_) / consumed : 1;
  const double unread = std::max(0.0, static_cast<double>(*file_bytes_) - consumed) * expansion;
  return Extent{filled_ - rest_.size(), rest_.size() + static_cast<std::uint64_t>(unread)};
}

void TextInput::reject(std::uint64_t line, std::string_view cause) const {
  fail(Fault::kInput, "{}, line {}: {}", name_, line, cause);
}

}  // namespace shardblast
