#include "database/names/accession.hpp"

#include <algorithm>

namespace shardblast {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kDigits = "0123456789";

/// Who issues the prefixes of one length, as BLAST+ 2.12 knows them. The rest are GenBank's.
struct Issuers {
  std::string_view emb;
  std::string_view dbj;
  std::string_view tpg;
  std::string_view tpe;
  std::string_view tpd;
  std::string_view nobody;

  [[nodiscard]] std::string_view of(std::string_view prefix) const {
    const auto lists = [&](std::string_view list) { return list.find(prefix) != std::string_view::npos; };
    if (lists(emb)) return "emb";
    if (lists(dbj)) return "dbj";
    if (lists(tpg)) return "tpg";
    if (lists(tpe)) return "tpe";
    if (lists(tpd)) return "tpd";
    return lists(nobody) ? "" : "gb";
  }
};

constexpr Issuers kOneLetter{.emb = "AFVXYZ", .dbj = "CDE", .nobody = "NOPQ"};
constexpr Issuers kTwoLetters{
    .emb =
        "AJ AL AM AN AX BX CQ CR CS CT CU FB FM FN FO FP FQ FR GM GN HA HB HC HD HE HF HG HH HI JA JB JC "
        "JD JE LK LL LM LN LO LP LQ LR LS LT MP MQ MR MS OA OB OC OD OE OU OV OW OX OY OZ",
    .dbj =
        "AB AG AK AP AT AU AV BA BB BD BJ BP BS BW BY CI CJ DA DB DC DD DE DF DG DH DI DJ DK DL DM FS FT "
        "FU FV FW FX FY FZ GA GB HV HW HX HY HZ LA LB LC LD LE LF LG LH LI LJ LU LV LW LX LY LZ MA MB MC "
        "MD ME OF OG OH OI OJ PA PB PC PD PE",
    .tpg = "BK BL GJ GK",
    .tpe = "BN",
    .tpd = "BR HT HU"};
// These go by the first letter.
constexpr Issuers kProteins{.emb = "CSV", .dbj = "BGL", .tpg = "DH", .tpd = "FI", .nobody = "WXYZ"};
constexpr Issuers kGenomes{.emb = "CFHOU", .dbj = "BIT", .tpg = "D", .tpd = "EYZ"};
constexpr Issuers kNewerGenomes{.emb = "C", .dbj = "B", .tpg = "D", .nobody = "EFGHIKLMNOPQRSTUVWXYZ"};

/// In a shape, A is a letter, 9 a digit and ? either.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char byte, char kind) {
    return (kind != '9' && byte >= 'A' && byte <= 'Z') || (kind != 'A' && byte >= '0' && byte <= '9');
  });
}

/// Letters and then digits; both counts are 0 for anything else.
struct Counts {
  std::size_t letters = 0;
  std::size_t digits = 0;
};

Counts count_parts(std::string_view text) {
  const std::size_t letters = std::min(text.size(), text.find_first_not_of(kLetters));
  if (text.find_first_not_of(kDigits, letters) != std::string_view::npos) return {};
  return {letters, text.size() - letters};
}

bool is_refseq(std::string_view text) {
  return text.size() > 3 && text[2] == '_' && has_shape(text.substr(0, 2), "AA") &&
         count_parts(text.substr(3)).digits >= 6;
}

bool is_uniprot(std::string_view text) {
  if (text.find_first_of("OPQ") == 0) return has_shape(text, "A9???9");
  return has_shape(text, "A9A??9") || has_shape(text, "A9A??9A??9");
}

std::string_view protein_archive(std::string_view text) {
  if (is_uniprot(text)) return "sp";
  const auto [letters, digits] = count_parts(text);
  return letters == 3 && (digits == 5 || digits == 7) ? kProteins.of(text.substr(0, 1)) : "";
}

std::string_view nucleotide_archive(std::string_view text) {
  const auto [letters, digits] = count_parts(text);
  const std::string_view first = text.substr(0, 1);
  if (letters == 1 && digits == 5) return kOneLetter.of(first);
  if (letters == 2 && (digits == 6 || digits == 8)) return kTwoLetters.of(text.substr(0, 2));
  if (letters == 4 && digits >= 8 && digits <= 10) return kGenomes.of(first);
  return letters == 6 && digits >= 9 && digits <= 11 ? kNewerGenomes.of(first) : "";
}

}  // namespace

std::string_view archive_of(std::string_view accession, std::optional<Molecule> molecule) {
  if (is_refseq(accession)) return "ref";
  const std::string_view archive = molecule == Molecule::kNucleotide ? "" : protein_archive(accession);
  return !archive.empty() || molecule == Molecule::kProtein ? archive : nucleotide_archive(accession);
}

}  // namespace shardblast
