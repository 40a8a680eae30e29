#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sequence/alphabet.hpp"
#include "sequence/text_input.hpp"

namespace shardblast {

inline constexpr std::size_t kLongestHeader = std::size_t{64} << 20;
/// Scores in 1/32 units must fit 32 bits.
inline constexpr std::size_t kLongestProtein = 1'000'000;

/// Both strands of a batch must fit 32-bit positions. A database's records have no limit.
inline constexpr std::size_t kLongestNucleotideQuery = 500'000'000;

enum class LetterCase { kDrop, kKeep };

/// Reads FASTA, FASTQ or one bare sequence. Blanks, digits, '-' and '.' among the letters are dropped, and
/// lines that start with ';', '#' or '!' are comments, as is the rest of a FASTA line from ';'. A few stray
/// characters are dropped too, and counted.
class SequenceReader {
 public:
  SequenceReader(const TextSource& source, Molecule molecule, LetterCase letter_case);

  /// Accepts a further symbol among the letters. Its code must be below kMatrixSize.
  void read_as(char symbol, Letter code) { codes_[static_cast<unsigned char>(symbol)] = code; }

  /// Moves to the next record, once the letters of the last have all been read. False at the end of the file.
  bool next_record();
  [[nodiscard]] const std::string& title() const { return title_; }
  /// Appends at most `most` of the record's letters, and returns how many: fewer than `most` at its end.
  std::size_t read_letters(std::vector<Letter>& letters, std::size_t most);
  /// Appends the whole record, which may not be longer than `limit`.
  std::size_t read_record(std::vector<Letter>& letters, std::size_t limit);

  /// Between records: false if a pipe stays quiet for this long before the next one is whole.
  bool next_record_arrives(std::chrono::milliseconds patience);
  /// Tells of the stray characters that were dropped since the last call, if there were any.
  std::optional<std::string> take_warning();

  /// "FILE, line N" of the record's header.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::optional<TextInput::Extent> extent() const { return input_.extent(); }

 private:
  enum class Format { kUnknown, kFasta, kFastq, kBare };

  struct Strays {
    std::uint64_t count = 0;
    char first = 0;
    std::uint64_t first_line = 0;

    void add(char byte, std::uint64_t line) {
      if (count++ > 0) return;
      first = byte;
      first_line = line;
    }
  };

  char skip_to_content();
  void read_header();
  bool record_goes_on();
  bool take_gap_line();
  std::size_t read_run(Letter* letters, std::size_t most);
  bool pass_other_byte();
  void skip_qualities();
  void drop_stray(char byte);
  [[noreturn]] void reject_byte(char byte, std::uint64_t line) const;
  void check_strays() const;
  void sample(Letters letters);
  void check_alphabet();

  TextInput input_;
  Molecule molecule_;
  std::array<Letter, 256> codes_;
  Format format_ = Format::kUnknown;
  std::string title_;
  std::uint64_t header_line_ = 0;
  std::uint64_t record_bytes_ = 0;   ///< letters and gap signs, which FASTQ matches with qualities
  std::size_t unknown_letters_ = 0;  ///< still to come from a gap line
  bool in_record_ = false;
  bool at_line_start_ = true;
  std::array<std::uint64_t, kMatrixSize> sampled_{};
  std::uint64_t sample_size_ = 0;
  std::uint64_t letters_read_ = 0;
  Strays strays_;
  Strays untold_strays_;
  std::vector<Letter> piece_;
};

}  // namespace shardblast
