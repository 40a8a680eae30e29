// Query windows packed side by side, so that one pass over the subjects serves many queries.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "kernels/band_filter/contract.hpp"
#include "kernels/block_filter/contract.hpp"
#include "kernels/protein_scan/contract.hpp"

namespace shardblast::kernels {

/// Kernels keep one maximum for each segment of columns, so a segment belongs to one query. Each window
/// starts a segment with 7 letters of padding: these are its columns -7 to -1, and they end the sums of the
/// window before it. The wider a panel and the narrower its segments, the less of it is empty.
template <std::uint32_t Columns, std::uint32_t SegmentColumns>
struct BasicPanel {
  static_assert(Columns >= kPanelColumns);
  static constexpr std::uint32_t kColumns = Columns;
  static constexpr std::uint32_t kSegmentColumns = SegmentColumns;
  static constexpr std::uint32_t kSegments = Columns / SegmentColumns;
  static constexpr std::uint32_t kStripes = Columns / kStripe;
  static constexpr std::uint32_t kPositions = Columns + kBlock;

  /// H is not carried into such a segment.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool starts_window(std::uint32_t segment) const {
    return segment == 0 || window_end[segment - 1] <= segment;
  }

  std::uint32_t query[kSegments];
  std::int32_t query_term[kSegments];
  std::uint16_t window_end[kSegments];  ///< the segment after the window's last
  std::uint8_t band_lead[kSegments];
  std::uint32_t segments;  ///< those in use
};

inline constexpr std::uint32_t kSegmentColumns = 32;
using Panel = BasicPanel<kPanelColumns, kSegmentColumns>;

template <class P>
struct PackedPanels {
  std::vector<P> panels;
  JoinedProfiles profiles;                                      ///< P::kPositions for each panel
  std::vector<std::array<std::uint32_t, P::kSegments>> starts;  ///< each segment's position in its query
};

/// Packs the queries that have a filter term.
template <class P>
PackedPanels<P> pack_panels(std::span<const ScanQuery> queries, RowEncoding encode = filter_row) {
  struct Window {
    Profile profile;
    std::uint32_t query;
    std::uint32_t start;
    std::uint32_t segments;
  };
  std::vector<Window> pending;
  for (std::uint32_t index = 0; index < queries.size(); ++index) {
    if (!queries[index].filter_term) continue;
    const Windows windows(static_cast<std::uint32_t>(queries[index].profile.size()), kQueryWindow);
    for (std::uint32_t window = 0; window < windows.count(); ++window) {
      pending.push_back({windows.of(queries[index].profile, window), index, windows.start(window),
                         divide_up(windows.size(window) + kBlock - 1, P::kSegmentColumns)});
    }
  }

  // Best fit, longest first.
  std::ranges::stable_sort(pending, std::greater{}, &Window::segments);
  PackedPanels<P> packed{{}, {queries, std::move(encode)}, {}};
  std::vector<P>& panels = packed.panels;
  std::array<std::vector<std::size_t>, P::kSegments + 1> with_room;
  for (const auto& [profile, query, start, segments] : pending) {
    std::uint32_t room = segments;
    while (room < P::kSegments && with_room[room].empty()) ++room;
    if (with_room[room].empty()) {
      with_room[room].push_back(panels.size());
      panels.emplace_back();
      packed.starts.emplace_back();
      packed.profiles.grow_to(panels.size() * P::kPositions);
    }
    const std::size_t index = with_room[room].back();
    P& panel = panels[index];
    with_room[room - segments].push_back(index);
    with_room[room].pop_back();

    const std::uint32_t first = std::exchange(panel.segments, panel.segments + segments);
    packed.profiles.place(profile, index * P::kPositions + first * P::kSegmentColumns + kBlock - 1);
    std::fill_n(&panel.query[first], segments, query);
    std::fill_n(&panel.query_term[first], segments, queries[query].filter_term.value_or(0));
    std::fill_n(&panel.window_end[first], segments, panel.segments);
    std::fill_n(&panel.band_lead[first], segments, queries[query].band_lead);
    for (std::uint32_t at = 0; at < segments; ++at)
      packed.starts[index][first + at] = start + at * P::kSegmentColumns;
  }
  return packed;
}

}  // namespace shardblast::kernels
