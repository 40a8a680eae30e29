// Gives libFuzzer's bytes to the sequence reader, as the alphabet that FUZZ_DBTYPE names: prot or nucl.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "sequence/sequence_reader.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// The size of TextInput's buffer.
constexpr std::size_t kBuffer = std::size_t{1} << 18;

void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "not true: " << claim << '\n';
  std::abort();
}

struct Reading {
  std::vector<std::string> titles;
  std::vector<std::vector<Letter>> sequences;
  bool operator==(const Reading&) const = default;
};

/// Nothing if the text is refused.
std::optional<Reading> read_text(std::string_view text, Molecule molecule, std::size_t piece) {
  static const int file = ::memfd_create("sequences", 0);
  require(::ftruncate(file, 0) == 0 && ::pwrite(file, text.data(), text.size(), 0) == std::ssize(text),
          "the input is written");
  Reading reading;
  try {
    SequenceReader reader(fmt::format("/proc/self/fd/{}", file), molecule, LetterCase::kKeep);
    while (reader.next_record()) {
      reading.titles.push_back(reader.title());
      std::vector<Letter>& letters = reading.sequences.emplace_back();
      for (std::size_t count = piece; count == piece;) count = reader.read_letters(letters, piece);
    }
  } catch (const Error& error) {
    require(error.fault() == Fault::kInput, "a refusal blames the input");
    return std::nullopt;
  }
  return reading;
}

void check(std::string_view text, Molecule molecule) {
  const std::optional<Reading> reading = read_text(text, molecule, kBuffer);
  require(reading == read_text(text, molecule, 1 + (text.size() % 11)), "the size of pieces changes nothing");
  // Slow, so only now and then. A compressed file cannot be padded.
  if (std::hash<std::string_view>()(text) % 64 == 0 && text.find_first_of(">@") == 0) {
    const std::string comment =
        "#" + std::string(kBuffer - 2 - (std::min(text.size(), kBuffer) / 2), ' ') + "\n";
    require(reading == read_text(comment + std::string(text), molecule, kBuffer),
            "a refill of the buffer within the text changes nothing");
  }
  if (!reading) return;
  const std::size_t symbols = (molecule == Molecule::kProtein ? kProteinSymbols : kBaseSymbols).size();
  for (const std::vector<Letter>& letters : reading->sequences) {
    for (const Letter letter : letters)
      require(static_cast<Letter>(letter & ~kLowerCase) < symbols, "letters are of the alphabet");
  }
  for (const std::string& title : reading->titles)
    require(title.find_first_of(std::string_view("\0\r\n", 3)) == std::string::npos, "a title is one line");
}

}  // namespace
}  // namespace shardblast

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using shardblast::Molecule;
  const char* dbtype = std::getenv("FUZZ_DBTYPE");
  const bool is_nucleotide = dbtype != nullptr && std::string_view(dbtype) == "nucl";
  shardblast::check({data, size}, is_nucleotide ? Molecule::kNucleotide : Molecule::kProtein);
  return 0;
}
