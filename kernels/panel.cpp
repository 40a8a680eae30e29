#include "kernels/panel.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace shardblast::kernels {
namespace {

struct QueryWindow {
  Letters letters;
  std::uint32_t query;
  std::int32_t term;

  [[nodiscard]] std::uint32_t segments() const {
    return divide_up(static_cast<std::uint32_t>(letters.size()) + kBlock - 1, kSegmentColumns);
  }
};

Panel empty_panel() {
  Panel panel{};
  std::ranges::fill(panel.letters, kPadding);
  return panel;
}

void append(Panel& panel, const QueryWindow& window) {
  std::ranges::copy(window.letters, &panel.letters[panel.segments * kSegmentColumns + kBlock - 1]);
  std::fill_n(&panel.query[panel.segments], window.segments(), window.query);
  std::fill_n(&panel.query_term[panel.segments], window.segments(), window.term);
  panel.window_starts |= 1U << panel.segments;
  panel.segments += window.segments();
}

}  // namespace

std::vector<Panel> pack_panels(std::span<const ScanQuery> queries) {
  std::vector<QueryWindow> pending;
  for (std::uint32_t index = 0; index < queries.size(); ++index) {
    const ScanQuery& query = queries[index];
    if (!query.filter_term) continue;
    const Windows windows(static_cast<std::uint32_t>(query.letters.size()), kQueryWindow);
    for (std::uint32_t window = 0; window < windows.count(); ++window) {
      pending.push_back({windows.of(query.letters, window), index, *query.filter_term});
    }
  }

  // Best fit, longest first.
  std::ranges::stable_sort(pending, std::greater{}, &QueryWindow::segments);
  std::vector<Panel> panels;
  std::array<std::vector<std::size_t>, kPanelSegments + 1> with_room;
  for (const QueryWindow& window : pending) {
    std::uint32_t room = window.segments();
    while (room < kPanelSegments && with_room[room].empty()) ++room;
    if (with_room[room].empty()) {
      with_room[room].push_back(panels.size());
      panels.push_back(empty_panel());
    }
    const std::size_t chosen = with_room[room].back();
    with_room[room].pop_back();
    append(panels[chosen], window);
    with_room[room - window.segments()].push_back(chosen);
  }
  return panels;
}

}  // namespace shardblast::kernels
