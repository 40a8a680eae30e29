#include "profile/alignment_file.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "output/titles.hpp"
#include "sequence/sequence_reader.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

struct TextRow {
  std::string title;
  std::string text;
};

bool is_insertion(char symbol) { return symbol == '.' || (symbol >= 'a' && symbol <= 'z'); }

Letter cell_in_file(char symbol) {
  return symbol == '.' ? kGap : cell_of(static_cast<char>(std::toupper(static_cast<unsigned char>(symbol))));
}

class RowReader {
 public:
  RowReader(const TextSource& source, std::uint64_t most_bytes) : input_(source), most_bytes_(most_bytes) {}

  std::vector<TextRow> read() {
    if (!next_line()) reject("the alignment is empty");
    const std::vector<std::string_view> words = split(line_);
    if (line_.starts_with('>')) {
      read_fasta();
    } else if (words.size() == 2 && to_number<std::size_t>(words[0]) > 0U &&
               to_number<std::size_t>(words[1])) {
      read_phylip(to_number<std::size_t>(words[0]).value(), to_number<std::size_t>(words[1]).value());
    } else {
      read_blocks();
    }
    if (rows_.empty()) reject("the alignment has no rows");
    for (const TextRow& row : rows_) {
      if (row.text.size() != rows_.front().text.size()) {
        reject(fmt::format("the row '{}' has {} columns, but the first has {}",
                           one_line(identifier(row.title)), row.text.size(), rows_.front().text.size()));
      }
    }
    return std::move(rows_);
  }

  [[noreturn]] void reject(std::string_view cause) const {
    fail(Fault::kInput, "{}: {}", input_.name(), cause);
  }

 private:
  /// Passes blank lines and comments.
  bool next_line() {
    constexpr std::uint64_t kBytesPerLine = 64;
    while (!input_.ahead().empty()) {
      line_.clear();
      number_ = input_.line();
      input_.take_line(&line_, most_bytes_);
      bytes_ += line_.size() + kBytesPerLine;
      if (bytes_ > most_bytes_)
        fail(Fault::kMemory, "{}: the alignment does not fit; raise -host_memory", input_.name());
      if (line_.find_first_not_of(" \t") != std::string::npos && !line_.starts_with('#')) return true;
    }
    return false;
  }

  void append(TextRow& row, std::string_view symbols) const {
    for (const char symbol : symbols) {
      if (symbol == ' ' || symbol == '\t') continue;
      if (cell_in_file(symbol) == kAbsent) {
        input_.reject(number_, std::isprint(static_cast<unsigned char>(symbol)) != 0
                                   ? fmt::format("'{}' is neither a residue nor a gap", symbol)
                                   : "an alignment must be text");
      }
      row.text += symbol;
    }
  }

  void read_fasta() {
    for (bool has_line = true; has_line; has_line = next_line()) {
      if (line_.starts_with('>')) {
        rows_.push_back({line_.substr(1)});
      } else {
        append(rows_.back(), line_);
      }
    }
    // In A3M, only the other columns line up.
    const auto columns = [](const TextRow& row) {
      return std::ssize(row.text) - std::ranges::count_if(row.text, is_insertion);
    };
    const auto is_as_long = [&](const TextRow& row) { return row.text.size() == rows_.front().text.size(); };
    const auto lines_up = [&, first = columns(rows_.front())](const TextRow& row) {
      return first > 0 && columns(row) == first;
    };
    if (std::ranges::all_of(rows_, is_as_long) || !std::ranges::all_of(rows_, lines_up)) return;
    for (TextRow& row : rows_) std::erase_if(row.text, is_insertion);
  }

  /// Rows take turns, and have their names only the first time.
  void read_phylip(std::size_t count, std::size_t columns) {
    for (std::size_t lines = 0; next_line(); ++lines) {
      std::string_view rest = line_;
      if (lines < count) {
        const std::string_view name = split(line_).front();
        rows_.push_back({std::string(name)});
        rest.remove_prefix(name.data() + name.size() - rest.data());
      }
      append(rows_[lines % count], rest);
    }
    if (rows_.size() != count || rows_.front().text.size() != columns)
      reject(fmt::format("the alignment does not have the {} rows of {} columns that its first line names",
                         count, columns));
  }

  /// Clustal's and Stockholm's lines of a name and a piece of its row.
  void read_blocks() {
    const bool has_heading = line_.starts_with("CLUSTAL") || line_.starts_with("MUSCLE");
    std::map<std::string, std::size_t, std::less<>> places;
    for (bool has_line = !has_heading || next_line(); has_line && line_ != "//"; has_line = next_line()) {
      if (line_.find_first_not_of(" \t*:.") == std::string::npos) continue;  // marks of conservation
      const std::vector<std::string_view> words = split(line_);
      if (words.size() != 2 && (words.size() != 3 || !to_number<std::uint64_t>(words[2])))
        input_.reject(number_, "this is not an alignment in FASTA, A3M, Clustal, Stockholm or PHYLIP");
      const auto [place, is_new] = places.emplace(words[0], rows_.size());
      if (is_new) rows_.push_back({place->first});
      append(rows_[place->second], words[1]);
    }
  }

  TextInput input_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  std::string line_;
  std::uint64_t number_ = 0;
  std::vector<TextRow> rows_;
};

void drop_long_gaps(std::vector<Letter>& cells) {
  constexpr std::ptrdiff_t kLongGap = 10;
  for (auto from = cells.begin(); (from = std::find(from, cells.end(), kGap)) != cells.end();) {
    const auto to = std::find_if(from, cells.end(), [](Letter cell) { return cell != kGap; });
    if (from == cells.begin() || to == cells.end() || to - from >= kLongGap) std::fill(from, to, kAbsent);
    from = to;
  }
}

}  // namespace

StackedAlignment read_alignment(const TextSource& source, std::uint32_t master, std::uint64_t most_bytes) {
  RowReader reader(source, most_bytes);
  std::vector<TextRow> rows = reader.read();
  if (master > rows.size())
    reader.reject(fmt::format("-msa_master_idx is {}, but the alignment has {} rows", master, rows.size()));
  std::swap(rows.front(), rows[master - 1]);
  const std::string& query = rows.front().text;
  const auto cells_of = [&](const std::string& text) {
    std::vector<Letter> cells;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (cell_in_file(query[at]) != kGap) cells.push_back(cell_in_file(text[at]));
    }
    return cells;
  };
  StackedAlignment alignment{rows.front().title, cells_of(query)};
  if (alignment.query.empty()) reader.reject("the query's row has no residues");
  for (TextRow& row : std::span(rows).subspan(1)) {
    alignment.stack.push_back({.cells = cells_of(std::exchange(row.text, {}))});
    drop_long_gaps(alignment.stack.back().cells);
  }
  return alignment;
}

}  // namespace shardblast
