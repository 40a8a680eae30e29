#include "output/report_text.hpp"

#include <fmt/format.h>

namespace shardblast {

std::string wrap_query_title(std::string_view title) {
  std::string text;
  while (title.size() > kTextWidth) {
    std::size_t blank = title.rfind(' ', kTextWidth);
    if (blank == std::string_view::npos) blank = title.find(' ');
    const std::size_t next = title.find_first_not_of(' ', blank);
    if (next == std::string_view::npos) break;
    text.append(title.substr(0, blank)).push_back('\n');
    title.remove_prefix(next);
  }
  return text.append(title);
}

std::string wrap_subject_title(std::string_view title) {
  constexpr std::size_t kWidth = 60;
  std::string text;
  bool is_due = false;
  for (std::size_t at = 0; at < title.size(); ++at) {
    is_due = is_due || (at > 0 && at % kWidth == 0);
    text += title[at];
    if (is_due && title[at] == ' ' && title.find_first_not_of(' ', at) == at + 1) {
      text += '\n';
      is_due = false;
    }
  }
  return text;
}

std::string fit_title(std::string_view whole, std::size_t width) {
  std::string title(whole);
  if (title.size() > width) {
    std::size_t end = width - 3;
    while (end > 0 && (static_cast<unsigned char>(title[end]) & 0xC0U) == 0x80U) --end;
    title = fmt::format("{}...", whole.substr(0, end));
  }
  return title + std::string(width - title.size(), ' ');
}

}  // namespace shardblast
