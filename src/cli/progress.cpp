#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace shardblast {
namespace {

void show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::min(seconds, 1e9));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(double interval) : interval_(interval), on_terminal_(::isatty(STDERR_FILENO) == 1) {}

void Progress::update(std::optional<double> done, std::uint64_t query_letters) {
  constexpr double kBarInterval = 0.5;
  constexpr std::size_t kBarWidth = 24;
  const double now = watch_.seconds();
  if (done && !first_) first_ = {now, *done};
  if (interval_ == 0 || now - last_shown_ < (on_terminal_ ? std::min(interval_, kBarInterval) : interval_))
    return;
  last_shown_ = now;

  std::string text = fmt::format("{:.0f} query letters/s", static_cast<double>(query_letters) / now);
  if (done && first_) {
    text = fmt::format("{:3.0f}%, {}", 100 * *done, text);
    if (*done > first_->done)
      text += fmt::format(", {} left",
                          clock_time((now - first_->seconds) * (1 - *done) / (*done - first_->done)));
  }
  if (!on_terminal_) return show(fmt::format("shardblast: progress: {}\n", text));
  const std::string bar(static_cast<std::size_t>(done.value_or(0) * kBarWidth), '#');
  show(fmt::format("\r[{:{}}] {}\x1b[K", bar, kBarWidth, text));
  bar_shown_ = true;
}

void Progress::clear() {
  if (bar_shown_.exchange(false)) show("\r\x1b[K");
}

}  // namespace shardblast
