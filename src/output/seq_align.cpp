#include "output/seq_align.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>

#include "output/asn1_ids.hpp"
#include "output/coverage.hpp"
#include "output/numbers.hpp"
#include "support/text.hpp"

namespace shardblast::asn {
namespace {

/// One sequence's way through an alignment.
struct Side {
  const Value& id;
  std::string row;
  Interval rest;
  std::uint64_t step;  ///< its letters in a column
  std::string_view strand;

  Interval take(std::uint64_t columns) {
    const std::uint64_t letters = columns * step;
    if (strand == "minus") return {rest.end -= letters, rest.end + letters};
    rest.begin += letters;
    return {rest.begin - letters, rest.begin};
  }
};

using Sides = std::array<Side, 2>;

/// Columns with a gap on the same side, or on none.
struct Segment {
  std::uint64_t columns;
  std::array<std::optional<Interval>, 2> letters;
};

std::vector<Segment> segments_of(Sides& sides) {
  const auto gaps = [&](std::size_t at) {
    return std::array{sides[0].row[at] == '-', sides[1].row[at] == '-'};
  };
  std::vector<Segment> segments;
  for (std::size_t start = 0, end = 0; start < sides[0].row.size(); start = end) {
    while (end < sides[0].row.size() && gaps(end) == gaps(start)) ++end;
    Segment& segment = segments.emplace_back(Segment{end - start});
    for (std::size_t side = 0; side < 2; ++side) {
      if (!gaps(start).at(side)) segment.letters.at(side) = sides.at(side).take(segment.columns);
    }
  }
  return segments;
}

Value ids_of(const Sides& sides) { return named("ids", list(sides[0].id, sides[1].id)); }

Value dense_seg(Sides sides) {
  Value starts = list();
  Value lengths = list();
  Value strands = list();
  for (const Segment& segment : segments_of(sides)) {
    for (const auto& letters : segment.letters) starts.add(letters ? count(letters->begin) : integer(-1));
    for (const Side& side : sides) strands.add(word(side.strand));
    lengths.add(count(segment.columns));
  }
  const std::size_t segments = lengths.items.size();
  return fields(named("dim", integer(2)), named("numseg", count(segments)), ids_of(sides),
                named("starts", std::move(starts)), named("lens", std::move(lengths)),
                named("strands", std::move(strands)));
}

Value dense_diag(const Sides& sides) {
  return fields(named("dim", integer(2)), ids_of(sides),
                named("starts", list(count(sides[0].rest.begin), count(sides[1].rest.begin))),
                named("len", count(sides[0].row.size())),
                named("strands", list(word(sides[0].strand), word(sides[1].strand))));
}

Value std_segs(Sides sides) {
  Value segs = list();
  for (const Segment& segment : segments_of(sides)) {
    Value places = list();
    for (std::size_t at = 0; at < 2; ++at) {
      const Side& side = sides.at(at);
      const std::optional<Interval>& letters = segment.letters.at(at);
      places.add(letters ? named("int", seq_interval(letters->begin, letters->end - 1, side.strand, side.id))
                         : named("empty", side.id));
    }
    segs.add(fields(named("dim", integer(2)), ids_of(sides), named("loc", std::move(places))));
  }
  return segs;
}

class HitAligns {
 public:
  HitAligns(const SearchSummary& search, const QueryReport& query, const Hit& hit, Detail detail)
      : search_(search),
        query_(query),
        hit_(hit),
        detail_(detail),
        query_id_(ids_of_query(search, query).item(0)),
        subject_id_(ids_of_subject(search, hit).item(0)) {}

  [[nodiscard]] Value with_gaps(const Hsp& hsp) const {
    return fields(named("type", word("partial")), named("dim", integer(2)), named("score", scores(hsp)),
                  is_translated() ? named("segs std", std_segs(sides_of(hsp)))
                                  : named("segs denseg", dense_seg(sides_of(hsp))));
  }

  /// All of a hit's are one Seq-align.
  [[nodiscard]] Value without_gaps() const {
    Value diagonals = list();
    for (const Hsp& hsp : hit_.hsps) {
      diagonals.add(is_translated() ? std_segs(sides_of(hsp)).item(0) : dense_diag(sides_of(hsp)));
      diagonals.items.back().add(named("scores", scores(hsp)));
    }
    return fields(named("type", word("diags")),
                  named(is_translated() ? "segs std" : "segs dendiag", std::move(diagonals)));
  }

 private:
  [[nodiscard]] bool is_translated() const { return search_.translates_query || search_.translates_subject; }

  [[nodiscard]] Sides sides_of(const Hsp& hsp) const {
    const auto side = [&](const Value& id, const std::string& row, std::uint64_t start, std::uint64_t end,
                          int frame, bool translates) {
      const std::string_view strand = frame < 0 ? "minus" : "plus";
      return Side{id,
                  row,
                  {std::min(start, end) - 1, std::max(start, end)},
                  translates ? 3U : 1U,
                  translates || search_.aligns_bases ? strand : "unknown"};
    };
    Sides sides{side(query_id_, hsp.query_row, hsp.query_start, hsp.query_end, hsp.query_frame,
                     search_.translates_query),
                side(subject_id_, hsp.subject_row, hsp.subject_start, hsp.subject_end, hsp.subject_frame,
                     search_.translates_subject)};
    // BLAST+ turns blastn's query, and never its subject.
    if (search_.aligns_bases && hsp.subject_frame < 0) {
      std::swap(sides[0].strand, sides[1].strand);
      for (Side& each : sides) std::ranges::reverse(each.row);
    }
    return sides;
  }

  [[nodiscard]] Value scores(const Hsp& hsp) const {
    Value all = list();
    const auto add = [&](const char* name, Value value) {
      const std::string_view path = value.kind == Kind::kReal ? "value real" : "value int";
      all.add(fields(named("id str", string(name)), named(path, std::move(value))));
    };
    const auto rounded = [&](double value) {
      return real(detail_ == Detail::kExact ? value
                                            : to_number<double>(fmt::format("{:.15g}", value)).value_or(0));
    };
    add("score", integer(hsp.score));
    add("blast_score", integer(hsp.score));
    if (hsp.linked > 1) add("sum_n", integer(hsp.linked));
    add(hsp.linked > 1 ? "sum_e" : "e_value", rounded(reported_evalue(hsp.evalue)));
    add("bit_score", rounded(hsp.bit_score));
    add("num_ident", count(hsp.identities));
    if (hsp.adjustment != Adjustment::kNone)
      add("comp_adjustment_method", integer(static_cast<int>(hsp.adjustment)));
    if (!search_.aligns_bases) add("num_positives", count(hsp.positives));
    const double cover =
        percent(covered_letters(hsp) / (search_.translates_query ? 3 : 1), search_.searched_length(query_));
    add("hsp_percent_coverage", rounded(cover < 99 ? cover + 0.5 : cover));
    if (detail_ == Detail::kExact && hit_.ordinal <= INT_MAX) add("subject_ordinal", count(hit_.ordinal));
    return all;
  }

  const SearchSummary& search_;
  const QueryReport& query_;
  const Hit& hit_;
  Detail detail_;
  Value query_id_;
  Value subject_id_;
};

}  // namespace

Value seq_interval(std::uint64_t from, std::uint64_t to, std::string_view strand, const Value& id) {
  Value interval = fields(named("from", count(from)), named("to", count(to)));
  if (!strand.empty()) interval.add(named("strand", word(strand)));
  interval.add(named("id", id));
  return interval;
}

std::vector<Value> seq_aligns(const SearchSummary& search, const QueryReport& query, const Hit& hit,
                              Detail detail) {
  const HitAligns aligns(search, query, hit, detail);
  if (!search.has_gaps) return list(aligns.without_gaps()).items;
  std::vector<Value> all;
  all.reserve(hit.hsps.size());
  for (const Hsp& hsp : hit.hsps) all.push_back(aligns.with_gaps(hsp));
  return all;
}

}  // namespace shardblast::asn
