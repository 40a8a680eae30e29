#include "sequence/sequence_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <array>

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

  /// Without a filter, a zip.
  static std::string packed(int filter, const std::vector<std::string>& members) {
    std::string bytes(1 << 20, '\0');
    std::size_t size = 0;
    archive* writer = archive_write_new();
    archive_write_add_filter(writer, filter);
    archive_write_set_format(writer, filter == ARCHIVE_FILTER_NONE ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_RAW);
    archive_write_set_bytes_in_last_block(writer, 1);
    EXPECT_EQ(archive_write_open_memory(writer, bytes.data(), bytes.size(), &size), ARCHIVE_OK);
    for (int number = 0; const std::string& text : members) {
      archive_entry* entry = archive_entry_new();
      archive_entry_set_pathname(entry, (std::to_string(++number) + ".fa").c_str());
      archive_entry_set_filetype(entry, AE_IFREG);
      EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK);
      EXPECT_EQ(archive_write_data(writer, text.data(), text.size()), std::ssize(text));
      archive_entry_free(entry);
    }
    EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
    return bytes.substr(0, size);
  }

  static std::string gzipped(const std::string& text) { return packed(ARCHIVE_FILTER_GZIP, {text}); }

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
      {"comments", "# made today\n>a one\n; old style\n! checked\nMKVLEEWW\n>b\nHHP*\n"},
      {"comments after letters", ">a one\nMKVL;was MKIL\nEEWW ; > 90%\n>b\nHHP*;"},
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

TEST_F(Reader, AGapLineIsUnknownLetters) {
  EXPECT_THAT(read(">a\nMK\n>?3\n>?unk2 [gap-type=unknown]\nWW\n>?1\n>?b\nHH\n"),
              ElementsAre(Record{"a", "MKXXXXXWWX"}, Record{"?b", "HH"}));
  EXPECT_THAT([&] { read(">a\nMK\n>?4000000000\n"); }, fails_with(Fault::kInput, "longer than the limit"));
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
    EXPECT_THAT([&] { read(header + lines + "\1"); }, fails_with(Fault::kInput, "line 100002:"));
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
      {">a\nMKV\n{\"LE\": ?}\n", 3, "'{' is not a sequence letter"},
      {">a\r\nMKV\r\n\r\nL\x02Y\r\n", 4, "byte 0x02"},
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
  const std::string whole = bytes;
  bytes[bytes.size() - 6] ^= 1;  // in the CRC
  for (const std::string& streams : {bytes, bytes + whole, whole + bytes})
    EXPECT_THAT([&] { read(streams); }, fails_with(Fault::kInput, "input.fa", "corrupt"));
}

TEST_F(Reader, ReadsEveryCompressionAndRefusesItsDamage) {
  const std::vector<Record> records{{"a", decode(RandomSequences(2).make(200'000))}};
  for (const int filter :
       {ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_NONE}) {
    const std::string bytes = packed(filter, {to_fasta(records)});
    EXPECT_TRUE(read(bytes) == records) << filter;
    for (const std::size_t size : {std::size_t{50}, bytes.size() / 2})
      EXPECT_THAT([&] { read(bytes.substr(0, size)); }, fails_with(Fault::kInput, "input.fa", "truncated"));
    if (filter == ARCHIVE_FILTER_NONE) continue;
    EXPECT_EQ(read(bytes + bytes).size(), 2) << filter;
    EXPECT_THAT([&] { read(bytes + bytes.substr(1)); }, fails_with(Fault::kInput, "input.fa", "corrupt"));
  }
}

TEST_F(Reader, ReadsEveryMemberOfAZip) {
  EXPECT_THAT(read(packed(ARCHIVE_FILTER_NONE, {">a\nMK", "", ">b\nHHP"})),
              ElementsAre(Record{"a", "MK"}, Record{"b", "HHP"}));
  EXPECT_THAT([&] { read(packed(ARCHIVE_FILTER_NONE, {">a\nMK\n", "Read me\n"})); },
              fails_with(Fault::kInput, "input.fa", "member 2.fa"));
}

TEST_F(Reader, RefusesAZipOfWhichSomeWouldBeLost) {
  const std::string whole = packed(ARCHIVE_FILTER_NONE, {">a\nMK\n", ">b\nHHP\n"});
  std::string unsigned_member = whole;
  unsigned_member[whole.rfind("PK\3\4")] ^= 1;
  for (const std::string& bytes : {unsigned_member, whole + whole, whole + ">c\nWW\n"})
    EXPECT_THAT([&] { read(bytes); }, fails_with(Fault::kInput, "input.fa", "corrupt"));
  EXPECT_EQ(read(whole + std::string(10'000, '\0')).size(), 2);
}

TEST_F(Reader, DropsAndCountsStrayCharacters) {
  SequenceReader reader({"text", ">a\nACGTACGT\nACIGT?ACGT\n"}, Molecule::kNucleotide, LetterCase::kDrop);
  ASSERT_TRUE(reader.next_record());
  Sequence letters;
  reader.read_record(letters, 100);
  EXPECT_FALSE(reader.next_record());
  EXPECT_EQ(decode(letters, kBaseSymbols), "ACGTACGTACGTACGT");
  EXPECT_THAT(reader.take_warning().value_or(""), ::testing::ContainsRegex("dropped 2 .*'I' on line 3"));
  EXPECT_FALSE(reader.take_warning());
}

TEST_F(Reader, KnowsWhetherAPipeHasSentAWholeRecord) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const auto send = [&](std::string_view text) {
    ASSERT_EQ(::write(ends[1], text.data(), text.size()), std::ssize(text));
  };
  SequenceReader reader("/dev/fd/" + std::to_string(ends[0]), Molecule::kProtein, LetterCase::kDrop);
  const std::chrono::milliseconds moment(1);
  send(">a with a title\nMK\n>b\n");  // libarchive waits for 14 bytes
  Sequence letters;
  ASSERT_TRUE(reader.next_record());
  EXPECT_EQ(reader.read_record(letters, 100), 2);
  EXPECT_FALSE(reader.next_record_arrives(moment));
  send("HHP\n>");
  EXPECT_TRUE(reader.next_record_arrives(moment));
  for (const int end : ends) ::close(end);
}

TEST_F(Reader, DoesNotTakePeptidesOrRepeatsForDna) {
  for (const std::string& letters : {std::string("GATTACA"), std::string(60, 'A') + std::string(60, 'G')})
    EXPECT_THAT(read(">a\n" + letters), ElementsAre(Record{"a", letters}));
}

}  // namespace
}  // namespace shardblast::testing
