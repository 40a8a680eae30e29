#include "output/query_anchored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <span>

#include "output/query_names.hpp"
#include "output/subject_names.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/translation.hpp"

namespace shardblast {
namespace {

/// Letters of a subject that the query lacks.
struct Insertion {
  std::size_t column;  ///< the next one
  std::string letters;
};

struct Row {
  std::string name;
  std::int64_t next = 0;  ///< the position of the first letter that is yet to be printed
  std::int64_t step = 1;  ///< from one letter to the next
  std::size_t begin = 0;  ///< the column of its first letter
  std::string letters;
  std::vector<Insertion> insertions;

  [[nodiscard]] std::size_t end() const { return begin + letters.size(); }
};

struct NamedHsp {
  std::string name;
  Hsp hsp;
};

Row subject_row(const SearchSummary& search, const NamedHsp& named, std::size_t begin) {
  const Hsp& hsp = named.hsp;
  Row row{named.name, static_cast<std::int64_t>(hsp.subject_start),
          (hsp.subject_frame < 0 ? -1 : 1) * (search.translates_subject ? std::int64_t{3} : 1), begin};
  for (std::size_t at = 0; at < hsp.query_row.size(); ++at) {
    if (hsp.query_row[at] != '-') {
      row.letters += hsp.subject_row[at];
      continue;
    }
    if (at == 0 || hsp.query_row[at - 1] != '-') row.insertions.push_back({row.end()});
    row.insertions.back().letters += hsp.subject_row[at];
  }
  return row;
}

/// The query's comes first. All the HSPs are in one of its frames.
std::vector<Row> stack(const SearchSummary& search, const QueryReport& result,
                       std::span<const NamedHsp> hsps) {
  const int frame = hsps.front().hsp.query_frame;
  Interval span{UINT64_MAX, 0};
  for (const auto& [name, hsp] : hsps) {
    span.begin = std::min({span.begin, hsp.query_start - 1, hsp.query_end - 1});
    span.end = std::max({span.end, hsp.query_start, hsp.query_end});
  }
  std::vector<Letter> letters = search.letters_in(result, span);
  if (search.translates_query)
    letters = GeneticCode(search.query_gencode).translate(letters, strand_of(frame));
  const Hsp whole{.query_start = span.begin + 1,
                  .query_end = span.end,
                  .query_frame = frame,
                  .query_row = decode(letters, search.aligns_bases ? kBaseSymbols : kProteinSymbols)};
  const QueryNames names = name_query(search, result);
  const auto start = static_cast<std::int64_t>(frame < 0 ? span.end : span.begin + 1);
  const std::int64_t step = search.translates_query ? std::int64_t{3} * strand_of(frame) : 1;
  std::vector<Row> rows{{search.inputs.shows_gis && names.gi != "0" ? names.gi : names.id, start, step, 0,
                         search.masked_row(result, whole, MaskedAs::kLower)}};
  for (const NamedHsp& named : hsps) {
    const std::int64_t column = (static_cast<std::int64_t>(named.hsp.query_start) - start) / step;
    rows.push_back(subject_row(search, named, static_cast<std::size_t>(column)));
  }
  return rows;
}

/// Gives the insertions columns, in which the other rows have gaps.
void flatten(std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().end() + 1);
  for (const Row& row : rows) {
    for (const auto& [column, letters] : row.insertions)
      widths[column] = std::max(widths[column], letters.size());
  }
  std::vector<std::size_t> places(widths.size());
  for (std::size_t column = 0; column < widths.size(); ++column)
    places[column] = (column > 0 ? places[column - 1] + 1 : 0) + widths[column];
  for (Row& row : rows) {
    const std::size_t first = row.insertions.empty() || row.insertions.front().column > row.begin
                                  ? places[row.begin]
                                  : places[row.begin] - widths[row.begin];
    std::string flat;
    const auto put = [&](std::size_t place, std::string_view letters) {
      flat.resize(std::max(flat.size(), place - first + letters.size()), '-');
      std::ranges::copy(letters, &flat[place - first]);
    };
    for (std::size_t at = 0; at < row.letters.size(); ++at)
      put(places[row.begin + at], {&row.letters[at], 1});
    for (const auto& [column, letters] : row.insertions) put(places[column] - widths[column], letters);
    row.begin = first;
    row.letters = std::move(flat);
    row.insertions.clear();
  }
}

void dot_matches(std::vector<Row>& rows) {
  for (Row& row : std::span(rows).subspan(1)) {
    for (std::size_t at = 0; at < row.letters.size(); ++at) {
      char& letter = row.letters[at];
      if (std::isalpha(letter) != 0 && letter == std::toupper(rows.front().letters[row.begin + at]))
        letter = '.';
    }
  }
}

/// Each hangs from a bar in its column, on the first line that has room for it.
std::string draw_insertions(std::vector<Insertion> insertions, std::size_t margin, std::size_t width) {
  std::string text;
  const auto add_marks = [&](char mark) {
    std::string line(margin + width, ' ');
    for (const Insertion& insertion : insertions) line[margin + insertion.column] = mark;
    text.append(line).push_back('\n');
  };
  if (!insertions.empty()) add_marks('\\');
  while (!insertions.empty()) {
    add_marks('|');
    std::string line;
    std::vector<Insertion> left;
    for (std::size_t free = 0; Insertion& insertion : insertions) {
      if (free > insertion.column) {
        if (insertion.column == line.size()) line += '|';
        left.push_back(std::move(insertion));
        continue;
      }
      line.resize(std::max(free + insertion.letters.size(), insertion.column + 1) - insertion.letters.size(),
                  ' ');
      line += insertion.letters;
      free = line.size() + 1;
    }
    text.append(margin, ' ').append(line).push_back('\n');
    insertions = std::move(left);
  }
  return text;
}

class AnchoredPrinter {
 public:
  explicit AnchoredPrinter(std::span<const Row> rows) {
    for (const Row& row : rows) {
      std::int64_t letters = std::ssize(row.letters) - std::ranges::count(row.letters, '-');
      for (const Insertion& insertion : row.insertions) letters += std::ssize(insertion.letters);
      // BLAST+ measures positions that count from 0.
      const std::int64_t highest = std::max(row.next, row.next + letters * row.step - 1) - 1;
      name_width_ = std::max(name_width_, row.name.size() + 2);
      number_width_ = std::max(number_width_, std::to_string(highest).size() + 2);
    }
  }

  /// The row's part in these columns, which follow those of the last call.
  [[nodiscard]] std::string lines(Row& row, std::size_t begin, std::size_t end) const {
    if (row.end() <= begin || row.begin >= end) return "";
    const std::size_t first = std::max(begin, row.begin);
    const std::string_view shown = std::string_view(row.letters).substr(first - row.begin, end - first);
    std::int64_t letters = std::ssize(shown) - std::ranges::count(shown, '-');
    const bool has_letters = letters > 0;
    std::vector<Insertion> insertions;
    for (auto next = std::ranges::lower_bound(row.insertions, begin, {}, &Insertion::column);
         next != row.insertions.end() && next->column < end; ++next) {
      insertions.push_back({next->column - begin, next->letters});
      if (next->column == first) row.next += row.step * std::ssize(next->letters);
      if (next->column != first) letters += std::ssize(next->letters);
    }
    const std::int64_t start = std::exchange(row.next, row.next + letters * row.step);
    const auto number = [&](std::int64_t position) { return has_letters ? std::to_string(position) : ""; };
    return fmt::format("{}{:{}}{:{}}{:{}}{:{}}  {}\n{}", row.name, "", name_width_ - row.name.size(),
                       number(start), number_width_, "", first - begin, shown, end - first,
                       number(row.next - (row.step < 0 ? -1 : 1)),
                       draw_insertions(std::move(insertions), name_width_ + number_width_, end - begin));
  }

 private:
  std::size_t name_width_ = 0;
  std::size_t number_width_ = 0;
};

/// Of columns without a gap. BLAST+ orders a subject's rows by it.
std::size_t longest_run(const Hsp& hsp) {
  std::size_t longest = 0;
  for (std::size_t at = 0, run = 0; at < hsp.query_row.size(); ++at) {
    run = hsp.query_row[at] == '-' || hsp.subject_row[at] == '-' ? 0 : run + 1;
    longest = std::max(longest, run);
  }
  return longest;
}

std::string name_of(const SearchSummary& search, const Hit& hit) {
  if (const std::optional<SeqId> id = name_headers(search, hit).front().id)
    return search.inputs.shows_gis && !id->gi.empty() ? id->gi : id->versioned;
  return search.inputs.subjects_are_a_file ? numbered_subject(hit.ordinal) : std::to_string(hit.ordinal);
}

}  // namespace

std::string anchored_alignments(const SearchSummary& search, FormatKind kind, const FormatOptions& layout,
                                const QueryReport& result) {
  std::map<int, std::vector<NamedHsp>> frames;
  for (std::size_t at = 0; at < std::min<std::size_t>(layout.num_alignments, result.hits.size()); ++at) {
    const Hit& hit = result.hits[at];
    const std::string name = name_of(search, hit);
    std::vector<Hsp> hsps = hit.hsps;
    std::ranges::stable_sort(hsps, std::greater{}, longest_run);
    for (Hsp& hsp : hsps) frames[hsp.query_frame].push_back({name, std::move(hsp)});
  }
  std::string text = frames.empty() ? "" : "\n";
  for (const int frame : {0, 1, 2, 3, -1, -2, -3}) {
    if (!frames.contains(frame)) continue;
    if (frames.size() > 1) text += fmt::format("For reading frame {:+} of query sequence:\n\n", frame);
    std::vector<Row> rows = stack(search, result, frames.at(frame));
    if (kind == FormatKind::kFlat || kind == FormatKind::kFlatDots) flatten(rows);
    if (kind == FormatKind::kAnchoredDots || kind == FormatKind::kFlatDots) dot_matches(rows);
    const AnchoredPrinter printer(rows);
    const std::size_t columns = rows.front().end();
    for (std::size_t begin = 0; begin < columns; begin += layout.line_length) {
      for (Row& row : rows) text += printer.lines(row, begin, std::min(columns, begin + layout.line_length));
      text += '\n';
    }
  }
  return text;
}

}  // namespace shardblast
