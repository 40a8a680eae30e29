#include "sequence/sequence_reader.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Bytes that are not letters have this bit.
constexpr Letter kSpecial = 0x80;
constexpr Letter kInvalid = kSpecial;
constexpr Letter kIgnored = kSpecial + 1;
constexpr Letter kGapSign = kSpecial + 2;
constexpr Letter kLineEnd = kSpecial + 3;

/// Ctrl-Z ends files from some Windows programs.
constexpr std::string_view kBlanks = " \t\v\f\x1a";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::uint64_t kSampleLetters = 100'000;

std::array<Letter, 256> make_codes(Molecule molecule, LetterCase letter_case) {
  std::array<Letter, 256> codes{};
  codes.fill(kInvalid);
  const auto mark = [&](std::string_view bytes, Letter code) {
    for (const char byte : bytes) codes[static_cast<unsigned char>(byte)] = code;
  };
  mark(kBlanks, kIgnored);
  mark("0123456789", kIgnored);
  mark("-.", kGapSign);
  mark("\r\n", kLineEnd);
  const auto mark_letter = [&](char symbol, std::size_t code) {
    codes[std::tolower(symbol)] =
        static_cast<Letter>(code | (letter_case == LetterCase::kKeep ? kLowerCase : 0));
    codes[static_cast<unsigned char>(symbol)] = static_cast<Letter>(code);
  };
  const std::string_view symbols = symbols_of(molecule);
  for (std::size_t code = 0; code < symbols.size(); ++code) mark_letter(symbols[code], code);
  if (molecule == Molecule::kNucleotide) {
    mark_letter('U', symbols.find('T'));
    mark_letter('X', kAnyBase);  // as repeat maskers write
  }
  return codes;
}

std::string shown_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return std::isgraph(value) != 0 ? fmt::format("'{}'", byte) : fmt::format("byte 0x{:02X}", value);
}

}  // namespace

SequenceReader::SequenceReader(const TextSource& source, Molecule molecule, LetterCase letter_case)
    : input_(source),
      molecule_(molecule),
      codes_(make_codes(molecule, letter_case)),
      piece_(std::size_t{1} << 14) {}

std::string SequenceReader::place() const { return fmt::format("{}, line {}", input_.name(), header_line_); }

/// From the start of a line, passes blanks and comments, and returns the byte after them: '\n' at the end.
char SequenceReader::skip_to_content() {
  while (true) {
    const std::string_view bytes = input_.ahead();
    if (bytes.empty()) return '\n';
    const char first = bytes.front();
    if (codes_[static_cast<unsigned char>(first)] < kSpecial) return first;
    if (TextInput::ends_line(first)) {
      input_.skip_line_end();
    } else if (kBlanks.find(first) != std::string_view::npos) {
      input_.skip(1);
    } else if (first == kByteOrderMark.front() &&
               input_.ahead(kByteOrderMark.size()).starts_with(kByteOrderMark)) {
      // On any line, as files get concatenated.
      input_.skip(kByteOrderMark.size());
    } else if (first == ';' || first == '#' || first == '!') {
      input_.take_line(nullptr, kLongestHeader);
    } else {
      return first;
    }
  }
}

void SequenceReader::read_header() {
  input_.skip(1);
  input_.take_line(&title_, kLongestHeader);
  if (title_.find('\0') != std::string::npos) input_.reject(header_line_, "the header holds a NUL byte");
  title_.erase(title_.find_last_not_of(kBlanks) + 1);
  title_.erase(0, title_.find_first_not_of(kBlanks));
}

bool SequenceReader::next_record() {
  const char first = skip_to_content();
  if (first == '\n') {
    check_strays();
    check_alphabet();
    return false;
  }
  if (format_ == Format::kBare) {
    input_.reject(header_line_,
                  fmt::format("text comes before the first header, on line {}; remove it or give "
                              "it a header that starts with '>'",
                              input_.line()));
  }
  header_line_ = input_.line();
  if (format_ == Format::kFastq && first != '@') {
    input_.reject(header_line_, "a FASTQ record must start with '@'");
  }
  format_ = first == '>' ? Format::kFasta : (first == '@' ? Format::kFastq : Format::kBare);
  title_.clear();
  if (format_ != Format::kBare) read_header();
  record_bytes_ = 0;
  in_record_ = at_line_start_ = true;
  return true;
}

/// In NCBI's notation, a line such as ">?100" or ">?unk100" is so many unknown letters within a record.
bool SequenceReader::take_gap_line() {
  constexpr std::size_t kLongest = 16;
  if (format_ != Format::kFasta || !input_.ahead(2).starts_with(">?")) return false;
  std::string_view length = input_.ahead(kLongest).substr(2);
  if (length.starts_with("unk")) length.remove_prefix(3);
  std::uint32_t letters = 0;
  if (std::from_chars(length.data(), length.data() + length.size(), letters).ec != std::errc() ||
      letters == 0)
    return false;
  input_.take_line(nullptr, kLongestHeader);
  unknown_letters_ = letters;
  return true;
}

/// Decides at the start of a line.
bool SequenceReader::record_goes_on() {
  const char first = skip_to_content();
  if (format_ != Format::kFastq) return first == '>' ? take_gap_line() : first != '\n';
  if (first == '\n' || first == '@')
    input_.reject(header_line_, "the FASTQ record is incomplete: it has no '+' line");
  if (first == '+') skip_qualities();
  return first != '+';
}

void SequenceReader::skip_qualities() {
  input_.take_line(nullptr, kLongestHeader);
  std::uint64_t seen = 0;
  std::string line;
  while (seen < record_bytes_ && !input_.ahead().empty()) {
    line.clear();
    input_.take_line(&line, record_bytes_ + kLongestHeader);
    seen += line.find_last_not_of(kBlanks) + 1;
  }
  if (seen != record_bytes_) {
    input_.reject(header_line_,
                  fmt::format("the FASTQ record is incomplete or corrupt: it has {} letters and {} "
                              "quality values",
                              record_bytes_, seen));
  }
}

/// Copies letters up to the first byte that is none. This loop sets the speed of makedb.
std::size_t SequenceReader::read_run(Letter* letters, std::size_t most) {
  constexpr std::size_t kStride = 8;
  const std::string_view bytes = input_.ahead().substr(0, most);
  const auto code = [&](std::size_t at) { return codes_[static_cast<unsigned char>(bytes[at])]; };
  std::size_t count = 0;
  for (; count + kStride <= bytes.size(); count += kStride) {
    Letter any = 0;
    for (std::size_t at = count; at < count + kStride; ++at) any |= letters[at] = code(at);
    if (any >= kSpecial) break;
  }
  for (; count < bytes.size() && code(count) < kSpecial; ++count) letters[count] = code(count);
  input_.skip(count);
  record_bytes_ += count;
  letters_read_ += count;
  return count;
}

void SequenceReader::reject_byte(char byte, std::uint64_t line) const {
  if (byte == '>') input_.reject(line, "'>' within a sequence line; a header must start its own line");
  if (std::isalpha(static_cast<unsigned char>(byte)) != 0 || byte == '*') {
    input_.reject(line,
                  fmt::format("'{}' is not a nucleotide code; proteins need blastp, or -dbtype prot", byte));
  }
  input_.reject(line,
                shown_byte(byte) +
                    " is not a sequence letter; the file must be FASTA or FASTQ, in ASCII or UTF-8, plain "
                    "or compressed by gzip, bzip2, xz, zstd or zip");
}

/// Text without a header must be only letters, as nothing else shows that it is a sequence.
void SequenceReader::drop_stray(char byte) {
  constexpr std::uint64_t kEnoughToJudge = 1000;
  if (byte == '>' || format_ == Format::kBare || std::iscntrl(static_cast<unsigned char>(byte)) != 0)
    reject_byte(byte, input_.line());
  strays_.add(byte, input_.line());
  untold_strays_.add(byte, input_.line());
  if (strays_.count >= kEnoughToJudge) check_strays();
  ++record_bytes_;
  input_.skip(1);
}

/// A third of a protein's letters are no bases.
void SequenceReader::check_strays() const {
  if (strays_.count > 1 && 6 * strays_.count > letters_read_) reject_byte(strays_.first, strays_.first_line);
}

std::optional<std::string> SequenceReader::take_warning() {
  const Strays strays = std::exchange(untold_strays_, {});
  if (strays.count == 0) return std::nullopt;
  return fmt::format(
      "warning: {}: dropped {} invalid character{} from the sequences, starting with {} on line {}",
      input_.name(), strays.count, strays.count == 1 ? "" : "s", shown_byte(strays.first), strays.first_line);
}

/// Only the next header shows that a FASTA record has ended. One of FASTQ has four lines as a rule.
bool SequenceReader::next_record_arrives(std::chrono::milliseconds patience) {
  constexpr std::size_t kMostHeld = std::size_t{16} << 20;
  if (!input_.is_pipe()) return true;
  const bool is_fastq = format_ == Format::kFastq;
  int missing = is_fastq ? 4 : 1;
  for (std::size_t seen = 1; seen < kMostHeld;) {
    const std::string_view bytes = input_.at_hand();
    for (; (seen = bytes.find(is_fastq ? '\n' : '>', seen)) != std::string_view::npos; ++seen) {
      if (TextInput::ends_line(bytes[seen - 1]) != is_fastq && --missing == 0) return true;
    }
    seen = std::max<std::size_t>(bytes.size(), 1);
    const TextInput::Arrival arrival = input_.await_more(patience);
    if (arrival != TextInput::Arrival::kMore) return arrival == TextInput::Arrival::kEnd;
  }
  return true;
}

/// Passes what ended a run of letters, and tells whether the line has ended.
bool SequenceReader::pass_other_byte() {
  const std::string_view bytes = input_.ahead();
  if (format_ == Format::kFasta && bytes.starts_with(';')) return true;  // a comment, as at a line's start
  const Letter code = bytes.empty() ? kLineEnd : codes_[static_cast<unsigned char>(bytes.front())];
  if (code == kInvalid) drop_stray(bytes.front());
  if (code == kIgnored || code == kGapSign) input_.skip(1);
  if (code == kGapSign) ++record_bytes_;
  return code == kLineEnd;
}

std::size_t SequenceReader::read_letters(std::vector<Letter>& letters, std::size_t most) {
  const std::size_t first = letters.size();
  for (std::size_t wanted = most; in_record_ && wanted > 0;) {
    if (at_line_start_) {
      in_record_ = record_goes_on();
      at_line_start_ = false;
      continue;
    }
    if (unknown_letters_ > 0) {
      const std::size_t count = std::min(wanted, unknown_letters_);
      letters.insert(letters.end(), count, codes_['X']);
      wanted -= count;
      unknown_letters_ -= count;
      at_line_start_ = unknown_letters_ == 0;
      continue;
    }
    const std::size_t count = read_run(piece_.data(), std::min(wanted, piece_.size()));
    letters.insert(letters.end(), piece_.data(), piece_.data() + count);
    wanted -= count;
    at_line_start_ = pass_other_byte();
  }
  if (molecule_ == Molecule::kProtein) sample(Letters(letters).subspan(first));
  return letters.size() - first;
}

std::size_t SequenceReader::read_record(std::vector<Letter>& letters, std::size_t limit) {
  const std::size_t length = read_letters(letters, limit + 1);
  if (length > limit) {
    input_.reject(header_line_, fmt::format("the sequence is longer than the limit of {} letters", limit));
  }
  return length;
}

void SequenceReader::sample(Letters letters) {
  for (std::size_t at = 0; at < letters.size() && sample_size_ < kSampleLetters; ++at) {
    const auto letter = static_cast<Letter>(letters[at] & ~kLowerCase);
    ++sampled_[letter];
    // Runs of N say nothing either way.
    if (letter != residue('N') && ++sample_size_ == kSampleLetters) check_alphabet();
  }
}

/// A peptide or a repetitive protein may use only letters that are also bases, but not many of all four.
void SequenceReader::check_alphabet() {
  constexpr std::uint64_t kFewestToJudge = 40;
  const std::array bases{sampled_[residue('A')], sampled_[residue('C')], sampled_[residue('G')],
                         sampled_[residue('T')] + sampled_[residue('U')]};
  const std::uint64_t total = bases[0] + bases[1] + bases[2] + bases[3];
  if (total >= kFewestToJudge && 20 * total >= 19 * sample_size_ && 50 * std::ranges::min(bases) >= total) {
    input_.reject(
        1,
        "these are nucleotide (DNA or RNA) sequences where proteins are needed; use blastn, or -dbtype nucl");
  }
}

}  // namespace shardblast
