// Lists and maps, as people save them.
#include "database/names/lists.hpp"

#include "database/names/taxon_map.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;
using namespace std::string_literals;

std::vector<std::string> ids_in(const std::string& text) {
  const Scratch folder;
  std::vector<std::string> ids;
  read_seq_id_list(folder.write("list", text), [&](std::string_view id) { ids.emplace_back(id); });
  return ids;
}

std::vector<TaxonId> taxa_in(const std::string& text) {
  const Scratch folder;
  return read_taxon_list(folder.write("list", text));
}

/// Those of the sequences NP_000001.1 and P12345.
std::vector<TaxonId> mapped_by(const std::string& text) {
  const Scratch folder;
  TaxonMap map(folder.write("map", text), 0, 1 << 20);
  Description description{.title = "NP_000001.1 one\1P12345 two"};
  map.add_taxa(description);
  return description.taxa;
}

TEST(SeqIdLists, AreReadAsPeopleSaveThem) {
  for (const char* text : {"a\nb\n", "a b", "a\r\n\r\nb\r\n", "a\rb\r", "\xEF\xBB\xBF# mine\na\tb\n",
                           ">a a title\n>b another\n", "\"a\"\n\"b\"\n"})
    EXPECT_THAT(ids_in(text), ElementsAre("a", "b")) << text;
  EXPECT_THAT(ids_in("a,b\n"), ::testing::IsSupersetOf({"a", "b"}));
  EXPECT_THAT(ids_in("otu1;size=5\n"), ElementsAre("otu1;size=5"));
}

TEST(SeqIdLists, MayBeBinary) {
  const std::string binary = "\0"s + "\x25\0\0\0\0\0\0\0"s + "\2\0\0\0\0\0\0\0"s + "\1\0\0\0T"s + "\1D"s +
                             "\0\0\0\0\0\0\0\0"s + "\1a\2bc"s;
  EXPECT_THAT(ids_in(binary), ElementsAre("a", "bc"));
  EXPECT_THAT([&] { ids_in(binary.substr(0, binary.size() - 1)); }, fails_with(Fault::kInput, "truncated"));
}

TEST(TaxonLists, AreReadAsPeopleSaveThem) {
  for (const char* text :
       {"562\n9606\n", "562, 9606", "\xEF\xBB\xBFtaxid\r\n562\r\n9606\r\n", "562.0\ntxid9606\n"})
    EXPECT_THAT(taxa_in(text), ElementsAre(562, 9606)) << text;
  EXPECT_THAT([] { taxa_in("562\nhuman\n"); }, fails_with(Fault::kInput, "line 2", "human"));
}

TEST(TaxonMaps, AreReadAsPeopleSaveThem) {
  for (const char* text :
       {"NP_000001.1 562\nP12345 9606\n",
        "\xEF\xBB\xBF"
        "NP_000001.1\t562\r\nP12345\t9606\r\n",
        "NP_000001,562\nP12345,9606\nC3,NA\n", "\"id\";\"taxid\"\n\"NP_000001.1\";562\n\"P12345\";9606\n",
        ",id,taxid\n0,NP_000001.1,562.0\n1,P12345,9606.0\n",
        "accession\taccession.version\ttaxid\tgi\nNP_000001\tNP_000001.1\t562\t5\nP12345\tP12345."
        "3\t9606\t6\n",
        ">NP_000001.1\t562\tEscherichia coli\n>P12345\t9606\tHomo sapiens\n"})
    EXPECT_THAT(mapped_by(text), ElementsAre(562, 9606)) << text;
  EXPECT_THAT([] { mapped_by("NP_000001.1 562\nP12345 human\n"); },
              fails_with(Fault::kInput, "line 2", "P12345 human"));
}

}  // namespace
}  // namespace shardblast::testing
