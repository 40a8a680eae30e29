#include "sequence/sequence_reader.hpp"

#include <zlib.h>

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;

class Reader : public ::testing::Test {
 protected:
  std::vector<Record> read(const std::string& bytes, std::size_t limit = kLongestProtein) const {
    SequenceReader reader(folder.write("input.fa", bytes), Molecule::kProtein, LetterCase::kDrop);
    std::vector<Record> records;
    while (reader.next_record()) {
      Sequence letters;
      reader.read_record(letters, limit);
      records.push_back({reader.title(), decode(letters)});
    }
    return records;
  }

  std::string gzipped(const std::string& text) const {
    gzFile file = gzopen((folder / "text.gz").c_str(), "wb");
    EXPECT_EQ(gzputs(file, text.c_str()), std::ssize(text));
    EXPECT_EQ(gzclose(file), Z_OK);
    return read_file(folder / "text.gz");
  }

  Scratch folder;
};

TEST_F(Reader, MessyFilesGiveTheCleanRecords) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"clean", ">a one\nMKVLEEWW\n>b\nHHP*\n"},
      {"wrapped, without a last line end", ">a one\nMKV\nLEE\nWW\n>b\nH\nHP*"},
      {"CR LF", ">a one\r\nMKVL\r\nEEWW\r\n>b\r\nHHP*\r\n"},
      {"CR", ">a one\rMKVL\rEEWW\r>b\rHHP*\r"},
      {"lower case", ">a one\nmkvlEEww\n>b\nhhp*\n"},
      {"blank lines", "\n\n>a one\n\nMKVL\n \t\nEEWW\n\n>b\nHHP*\n\n"},
      {"blanks", "  > a one \t\n MKVL EEWW\t\n>b \nHHP* \n"},
      {"numbered", ">a one\n  1 mkvl\n  5 eeww 8\n>b\n1 HHP*\n"},
      {"aligned", ">a one\n--MKV..LEEWW\n>b\nHH-P*--\n"},
      {"comments", "# made today\n>a one\n; old style\nMKVLEEWW\n>b\nHHP*\n"},
      {"byte order marks", "\xEF\xBB\xBF>a one\nMKVLEEWW\n\xEF\xBB\xBF>b\nHHP*\n"},
      {"Ctrl-Z", ">a one\nMKVLEEWW\n>b\nHHP*\n\x1a"},
      {"FASTQ", "@a one\nMKVLEEWW\n+\n@>+IIIII\n@b\nHH\nP*\n+b\n>I\n@I\n"},
      {"gzip", gzipped(">a one\nMKVLEEWW\n>b\nHHP*\n")},
      {"joined gzip files", gzipped(">a one\nMKVL") + gzipped("EEWW\n>b\nHHP*\n")},
  };
  for (const auto& [name, bytes] : cases)
    EXPECT_THAT(read(bytes), ElementsAre(Record{"a one", "MKVLEEWW"}, Record{"b", "HHP*"})) << name;
}

TEST_F(Reader, KeepsEveryLetterAndTheBytesOfATitle) {
  const Record record{"sp|P1|β-café\t>x", std::string(kProteinSymbols)};
  EXPECT_THAT(read(to_fasta({record})), ElementsAre(record));
}

TEST_F(Reader, TakesEmptyFilesEmptyRecordsAndABareSequence) {
  EXPECT_THAT(read(""), ElementsAre());
  EXPECT_THAT(read(">a\n>\nMK\n>c"), ElementsAre(Record{"a", ""}, Record{"", "MK"}, Record{"c", ""}));
  EXPECT_THAT(read("MKV\nLEE\n"), ElementsAre(Record{"", "MKVLEE"}));
}

TEST_F(Reader, RecordsMaySpanItsBuffers) {
  RandomSequences random(1, kProteinLetters);
  const std::vector<Record> records{{"long", decode(random.make(600'000))},
                                    {std::string(300'000, 't'), decode(random.make(9))}};
  EXPECT_TRUE(read(to_fasta(records)) == records);
}

TEST_F(Reader, CountsACrLfOnceAtAnyOffset) {
  std::string lines;
  for (int line = 0; line < 100'000; ++line) lines += "M\r\n";
  for (const std::string header : {">a\r\n", ">ab\r\n", ">abc\r\n"})
    EXPECT_THAT([&] { read(header + lines + "?"); }, fails_with(Fault::kInput, "line 100002:"));
}

TEST_F(Reader, MarksLowerCaseIfAsked) {
  SequenceReader reader(folder.write("input.fa", ">a\nMk*\n"), Molecule::kProtein, LetterCase::kKeep);
  ASSERT_TRUE(reader.next_record());
  Sequence letters;
  reader.read_record(letters, 3);
  EXPECT_THAT(letters, ElementsAre(residue('M'), residue('K') | kLowerCase, residue('*')));
}

TEST_F(Reader, BadInputNamesFileLineAndCause) {
  struct Case {
    std::string bytes;
    int line;
    std::string cause;
  };
  using std::string_literals::operator""s;
  const std::vector<Case> cases{
      {">a\nMKV\nLE?E\n", 3, "'?' is not a sequence letter"},
      {">a\r\nMKV\r\n\r\nL\xC2\xA0Y\r\n", 4, "byte 0xC2"},
      {">a\nMKV>b\nLEE\n", 2, "a header must start its own line"},
      {"My proteins\n>a\nMKV\n", 1, "text comes before the first header, on line 2"},
      {">a\nMK\n>b\0c\nMK\n"s, 3, "NUL"},
      {"\xFF\xFE>\0a\0\n\0"s, 1, "in ASCII or UTF-8"},
      {"id,sequence\na,MKV\n", 1, "must be FASTA or FASTQ"},
      {"@a\nMKV\n+\nIII\n@b\nMKV\n", 5, "no '+' line"},
      {"@a\nMKV\n+\nII\n", 1, "3 letters and 2 quality values"},
      {"@a\nMKV\n+\nIII\n>b\nMKV\n", 5, "must start with '@'"},
      {">gene\nATGGCGTACGTTAGCNNNNNNNNCCGATTAGCAGGCTAACGTTAGCCATGCAGT\n", 1, "nucleotide"},
  };
  for (const Case& bad : cases) {
    EXPECT_THAT([&] { read(bad.bytes); },
                fails_with(Fault::kInput, "input.fa, line " + std::to_string(bad.line) + ": ", bad.cause));
  }
}

TEST_F(Reader, RefusesARecordPastTheLimit) {
  EXPECT_THAT([&] { read(">a\nMKV\n>b\nMKVL\n", 3); },
              fails_with(Fault::kInput, "input.fa, line 3", "limit of 3 letters"));
}

TEST_F(Reader, RefusesDamagedGzip) {
  std::string bytes = gzipped(to_fasta({{"a", decode(RandomSequences(1).make(5000))}}));
  EXPECT_THAT([&] { read(bytes.substr(0, bytes.size() / 2)); },
              fails_with(Fault::kInput, "input.fa", "truncated"));
  bytes[bytes.size() - 6] ^= 1;  // in the CRC
  EXPECT_THAT([&] { read(bytes); }, fails_with(Fault::kInput, "input.fa", "corrupt"));
}

TEST_F(Reader, DoesNotTakePeptidesOrRepeatsForDna) {
  for (const std::string& letters : {std::string("GATTACA"), std::string(60, 'A') + std::string(60, 'G')})
    EXPECT_THAT(read(">a\n" + letters), ElementsAre(Record{"a", letters}));
}

}  // namespace
}  // namespace shardblast::testing
