#include "formatter/archived_hsps.hpp"

#include <algorithm>
#include <tuple>

#include "align/describe.hpp"
#include "database/letters.hpp"
#include "output/asn1_ids.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using asn::Mismatch;
using asn::Value;

void require(bool holds) {
  if (!holds) throw Mismatch("an alignment does not fit its sequences; the database may have changed");
}

Interval interval_of(std::int64_t start, std::int64_t length) {
  require(start >= 0 && length > 0);
  const auto begin = static_cast<std::uint64_t>(start);
  return {begin, begin + static_cast<std::uint64_t>(length)};
}

ArchivedHsp start_hsp(const Value& segment, const Value& scores) {
  const Value& ids = segment.at("ids");
  return {.ids = {asn::id_text(ids.item(0)), asn::id_text(ids.item(1))}, .scores = &scores};
}

/// A Dense-seg, or a Dense-diag with its one length.
ArchivedHsp read_dense(const Value& dense, std::span<const Value> lengths, const Value& scores) {
  ArchivedHsp hsp = start_hsp(dense, scores);
  const Value& starts = dense.at("starts");
  if (const Value* strands = dense.find("strands"))
    hsp.is_minus = {strands->item(0).text == "minus", strands->item(1).text == "minus"};
  for (std::size_t at = 0; const Value& length : lengths) {
    for (std::optional<Interval>& letters : hsp.segments.emplace_back()) {
      if (const std::int64_t start = starts.item(at++).integer(); start != -1)
        letters = interval_of(start, length.integer());
    }
  }
  return hsp;
}

ArchivedHsp read_std(std::span<const Value> segments, const Value& scores) {
  require(!segments.empty());
  ArchivedHsp hsp = start_hsp(segments.front(), scores);
  for (const Value& segment : segments) {
    hsp.segments.emplace_back();
    for (std::size_t side = 0; side < 2; ++side) {
      const Value* place = segment.at("loc").item(side).find("int");
      if (place == nullptr) continue;
      const std::int64_t from = place->at("from").integer();
      const std::int64_t to = place->at("to").integer();
      require(from >= 0 && to >= from && to < INT64_MAX);
      hsp.segments.back().at(side) = interval_of(from, to - from + 1);
      if (const Value* strand = place->find("strand")) hsp.is_minus.at(side) = strand->text == "minus";
    }
  }
  return hsp;
}

/// What a side covers. Its segments must follow each other.
Interval span_of(const ArchivedHsp& hsp, std::size_t side, std::uint64_t length) {
  std::optional<Interval> span;
  for (const auto& segment : hsp.segments) {
    const std::optional<Interval>& next = segment.at(side);
    if (!next) continue;
    require(next->end <= length &&
            (!span || (hsp.is_minus.at(side) ? next->end == span->begin : next->begin == span->end)));
    span = span ? Interval{std::min(span->begin, next->begin), std::max(span->end, next->end)} : next;
  }
  require(span.has_value());
  return span.value();
}

std::array<std::string, 2> with_gaps(const ArchivedHsp& hsp, std::array<std::string_view, 2> letters,
                                     std::array<std::uint64_t, 2> steps) {
  std::array<std::string, 2> rows;
  for (const auto& segment : hsp.segments) {
    for (std::size_t side = 0; side < 2; ++side) {
      const std::optional<Interval>& own = segment.at(side);
      if (!own) continue;
      const std::uint64_t columns = (own->end - own->begin) / steps.at(side);
      require(columns * steps.at(side) == own->end - own->begin);
      rows.at(side) += letters.at(side).substr(0, columns);
      letters.at(side).remove_prefix(columns);
    }
    require(!segment[0] || !segment[1] || rows[0].size() == rows[1].size());
    for (std::string& row : rows) row.resize(std::max(rows[0].size(), rows[1].size()), '-');
  }
  return rows;
}

void count_columns(Hsp& hsp, const SearchSummary& search) {
  hsp.length = hsp.query_row.size();
  for (std::size_t at = 0; at < hsp.length; ++at) {
    const char a = hsp.query_row[at];
    const char b = hsp.subject_row[at];
    if (a == '-' || b == '-') {
      ++hsp.gaps;
      if (at == 0 || (a == '-' ? hsp.query_row : hsp.subject_row)[at - 1] != '-') ++hsp.gap_opens;
      continue;
    }
    if (a == b) ++hsp.identities;
    if (search.aligns_bases ? a == b : is_positive(search.scores, residue(a), residue(b))) ++hsp.positives;
  }
  require(hsp.gaps < hsp.length);
}

void copy_scores(const ArchivedHsp& archived, Hsp& hsp) {
  const Value* evalue =
      archived.score("sum_e") != nullptr ? archived.score("sum_e") : archived.score("e_value");
  const Value* score = archived.score("score");
  const Value* bits = archived.score("bit_score");
  if (evalue == nullptr || score == nullptr || bits == nullptr)
    throw Mismatch("an alignment lacks its scores");
  hsp.evalue = evalue->real();
  hsp.score = score->integer();
  hsp.bit_score = bits->real();
  if (const Value* linked = archived.score("sum_n"))
    hsp.linked = static_cast<std::uint32_t>(linked->integer());
  if (const Value* method = archived.score("comp_adjustment_method"))
    hsp.adjustment = static_cast<Adjustment>(std::clamp<std::int64_t>(method->integer(), 0, 2));
}

/// The start, end and frame that reports give.
std::tuple<std::uint64_t, std::uint64_t, int> place_of(Interval span, bool is_minus, bool is_translated,
                                                       std::uint64_t length, int plain_frame) {
  if (is_minus)
    return {span.end, span.begin + 1, is_translated ? -1 - static_cast<int>((length - span.end) % 3) : -1};
  return {span.begin + 1, span.end, is_translated ? 1 + static_cast<int>(span.begin % 3) : plain_frame};
}

}  // namespace

const Value* ArchivedHsp::score(std::string_view name) const {
  for (const Value& entry : scores->items) {
    const Value* id = entry.find("id str");
    if (id != nullptr && id->text == name) return &entry.at("value").item(0);
  }
  return nullptr;
}

std::vector<ArchivedHsp> archived_hsps(const Value& archive) {
  std::vector<ArchivedHsp> hsps;
  for (const Value& align : archive.list("results alignments")) {
    if (const Value* dense = align.find("segs denseg")) {
      hsps.push_back(read_dense(*dense, dense->at("lens").items, align.at("score")));
    } else if (const Value* diagonals = align.find("segs dendiag")) {
      for (const Value& one : diagonals->items)
        hsps.push_back(read_dense(one, {&one.at("len"), 1}, one.at("scores")));
    } else if (const Value* scores = align.find("score")) {
      hsps.push_back(read_std(align.at("segs std").items, *scores));
    } else {
      for (const Value& one : align.at("segs std").items)
        hsps.push_back(read_std({&one, 1}, one.at("scores")));
    }
  }
  return hsps;
}

Hsp HspRestorer::restore(const ArchivedHsp& archived, const QueryReport& query, RecordSpan subject) const {
  const std::array is_translated{search_.translates_query, search_.translates_subject};
  const std::array spans{span_of(archived, 0, query.length), span_of(archived, 1, subject.length)};
  const std::array letters{search_.letters_in(query, spans[0]),
                           read_letters(*search_.database, {subject.first_letter + spans[1].begin,
                                                            spans[1].end - spans[1].begin})};
  std::array is_minus = archived.is_minus;
  std::array<std::string, 2> texts;
  for (std::size_t side = 0; side < 2; ++side) {
    if (search_.aligns_bases) {
      texts.at(side) =
          decode(is_minus.at(side) ? reverse_complement(letters.at(side)) : letters.at(side), kBaseSymbols);
    } else {
      require(is_translated.at(side) || !is_minus.at(side));
      texts.at(side) = decode(is_translated.at(side)
                                  ? codes_.at(side).translate(letters.at(side), is_minus.at(side) ? -1 : 1)
                                  : letters.at(side));
    }
  }
  std::array rows =
      with_gaps(archived, {texts[0], texts[1]}, {is_translated[0] ? 3U : 1U, is_translated[1] ? 3U : 1U});
  // Reports turn blastn's subject, and never its query.
  if (search_.aligns_bases && is_minus[0]) {
    for (std::string& row : rows) reverse_complement(row);
    is_minus = {false, !is_minus[1]};
  }
  Hsp hsp{.query_row = std::move(rows[0]), .subject_row = std::move(rows[1])};
  const int plain_frame = is_translated[0] || is_translated[1] ? 0 : 1;
  std::tie(hsp.query_start, hsp.query_end, hsp.query_frame) =
      place_of(spans[0], is_minus[0], is_translated[0], query.length, plain_frame);
  std::tie(hsp.subject_start, hsp.subject_end, hsp.subject_frame) =
      place_of(spans[1], is_minus[1], is_translated[1], subject.length, plain_frame);
  count_columns(hsp, search_);
  copy_scores(archived, hsp);
  return hsp;
}

}  // namespace shardblast
