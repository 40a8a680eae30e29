#include "database/names/lists.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string>

#include "database/blast/bytes.hpp"
#include "sequence/word_lines.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// A NUL, the file's size and its count of identifiers; a title and a date; a database's size and, unless
/// that is 0, its date and volumes; and the identifiers. A text follows its length. Numbers are
/// little-endian.
class BinaryList {
 public:
  explicit BinaryList(TextInput& input) : input_(input) {}

  /// UTF-16 without a byte order mark starts with a NUL too, but has no size below 2^48 after it.
  static bool starts(std::string_view bytes) {
    return bytes.size() > 8 && bytes[0] == '\0' && bytes[7] == '\0' && bytes[8] == '\0';
  }

  void read(const std::function<void(std::string_view)>& add) {
    constexpr std::uint64_t kLongLength = 0xFF;
    take(1);
    const std::uint64_t size = number(8);
    const std::uint64_t count = number(8);
    take(number(4));
    take(number(1));
    if (number(8) != 0) {
      take(number(1));
      take(number(4));
    }
    for (std::uint64_t at = 0; at < count; ++at) {
      const std::uint64_t length = number(1);
      const std::string id = take(length == kLongLength ? number(4) : length);
      require(!id.empty() && id.find('\0') == std::string::npos);
      add(id);
    }
    require(taken_ == size && input_.ahead().empty());
  }

 private:
  void require(bool holds) const {
    if (!holds)
      fail(Fault::kInput, "{} is a binary list of identifiers that is truncated or damaged", input_.name());
  }

  std::string take(std::uint64_t count) {
    std::string text;
    while (text.size() < count) {
      const std::string_view bytes = input_.ahead().substr(0, count - text.size());
      require(!bytes.empty());
      text += bytes;
      input_.skip(bytes.size());
    }
    taken_ += count;
    return text;
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  TextInput& input_;
  std::uint64_t taken_ = 0;
};

/// A mark, a count, and big-endian numbers: BLAST+'s binary list of gi numbers or of taxa. False for any
/// other file.
bool read_binary_numbers(TextInput& input, const std::function<void(std::uint64_t)>& add) {
  const std::string_view mark = input.ahead(4).substr(0, 4);
  if (mark != "\xFF\xFF\xFF\xFF" && mark != "\xFF\xFF\xFF\xFC") return false;
  const std::size_t size = mark.back() == '\xFF' ? 4 : 8;
  const auto require = [&](bool holds) {
    if (!holds)
      fail(Fault::kInput, "{} is a binary list of numbers that is truncated or damaged", input.name());
  };
  const auto number = [&](std::size_t bytes) {
    require(input.ahead(bytes).size() >= bytes);
    const std::uint64_t value = blast::big_endian(input.ahead().substr(0, bytes));
    input.skip(bytes);
    return value;
  };
  input.skip(4);
  for (std::uint64_t left = number(4); left > 0; --left) add(number(size));
  require(input.ahead().empty());
  return true;
}

}  // namespace

std::optional<TaxonId> to_taxon(std::string_view cell) {
  if (cell.starts_with("txid")) cell.remove_prefix(4);
  if (cell.ends_with(".0")) cell.remove_suffix(2);
  return to_number<TaxonId>(cell);
}

bool names_taxa(std::string_view heading) {
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  const auto ends_in = [&](std::string_view end) { return letters.ends_with(end); };
  return std::ranges::any_of(split("taxid taxids taxon taxa taxonid taxonids taxonomyid taxonomyids"),
                             ends_in);
}

void read_seq_id_list(const TextSource& source, const std::function<void(std::string_view)>& add) {
  TextInput input(source);
  if (BinaryList::starts(input.ahead(9))) return BinaryList(input).read(add);
  if (read_binary_numbers(input, [&](std::uint64_t gi) { add(std::to_string(gi)); })) return;
  std::uint64_t header_line = 0;
  for_each_word(input, [&](std::string_view word, std::uint64_t line) {
    if (word.starts_with('>')) {
      word.remove_prefix(1);
      header_line = word.empty() ? 0 : line;
    } else if (line == header_line) {
      return;  // the title of a FASTA header
    }
    if (word = unquoted(word); word.empty()) return;
    add(word);
    // A comma or a semicolon is in the identifier, as in otu1;size=5, or else between a spreadsheet's cells.
    if (word.find_first_of(",;") == std::string_view::npos || word.find('=') != std::string_view::npos)
      return;
    for (const std::string_view cell : split(word, ",;\"")) add(cell);
  });
}

std::vector<TaxonId> read_taxon_list(const TextSource& source) {
  TextInput input(source);
  std::vector<TaxonId> taxa;
  if (read_binary_numbers(input, [&](std::uint64_t taxon) { taxa.push_back(static_cast<TaxonId>(taxon)); }))
    return taxa;
  std::string heading;
  std::uint64_t first_line = 0;
  const auto reject = [&](std::uint64_t line, std::string_view text) {
    input.reject(line, fmt::format("{} is not a taxon id", shown(text)));
  };
  for_each_word(input, [&](std::string_view word, std::uint64_t line) {
    if (first_line == 0) first_line = line;
    for (const std::string_view cell : split(word, ",;\"'")) {
      const auto taxon = to_taxon(cell);
      if (line == first_line && taxa.empty() && (!taxon || !heading.empty())) {
        heading.append(heading.empty() ? "" : " ").append(cell);
        continue;
      }
      if (!heading.empty() && !names_taxa(heading)) reject(first_line, heading);
      if (!taxon) reject(line, cell);
      taxa.push_back(taxon.value_or(0));
    }
  });
  if (taxa.empty() && !heading.empty()) reject(first_line, heading);
  return taxa;
}

}  // namespace shardblast
