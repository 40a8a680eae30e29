#include "sequence/text_input.hpp"

#include <algorithm>

#include "sequence/decompressor.hpp"
#include "support/fail.hpp"

namespace shardblast {

TextInput::TextInput(const TextSource& source)
    : name_(source.path == "-" ? "standard input" : source.path.string()) {
  if (source.text) {
    rest_ = *source.text;
    filled_ = rest_.size();
    return;
  }
  source_ = std::make_unique<Decompressor>(source.path, name_);
}

TextInput::TextInput(TextInput&& other) noexcept = default;
TextInput& TextInput::operator=(TextInput&& other) noexcept = default;
TextInput::~TextInput() = default;

bool TextInput::is_pipe() const { return source_ && !source_->size(); }

void TextInput::refill(std::size_t wanted) {
  if (!source_ || has_ended_) return;
  buffer_.erase(buffer_.begin(), buffer_.end() - std::ssize(rest_));
  while (buffer_.size() < wanted && !has_ended_) {
    const std::string_view text = source_->read();
    has_ended_ = text.empty();
    buffer_.insert(buffer_.end(), text.begin(), text.end());
    filled_ += text.size();
  }
  rest_ = {buffer_.data(), buffer_.size()};
}

TextInput::Arrival TextInput::await_more(std::chrono::milliseconds patience) {
  if (!source_ || has_ended_) return Arrival::kEnd;
  if (!source_->is_ready(patience)) return Arrival::kNone;
  refill(rest_.size() + 1);
  return has_ended_ ? Arrival::kEnd : Arrival::kMore;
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
  if (!source_) return Extent{filled_ - rest_.size(), rest_.size()};
  const std::optional<std::uint64_t> file_bytes = source_->size();
  if (!file_bytes) return std::nullopt;
  const auto consumed = static_cast<double>(source_->position());
  const double expansion = filled_ > 0 && consumed > 0 ? static_cast<double>(filled_) / consumed : 1;
  const double unread = std::max(0.0, static_cast<double>(*file_bytes) - consumed) * expansion;
  return Extent{filled_ - rest_.size(), rest_.size() + static_cast<std::uint64_t>(unread)};
}

void TextInput::reject(std::uint64_t line, std::string_view cause) const {
  fail(Fault::kInput, "{}, line {}: {}", name_, line, cause);
}

}  // namespace shardblast
