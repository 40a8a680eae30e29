// -outfmt 18: the hits of each taxon.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "output/formats.hpp"
#include "output/numbers.hpp"
#include "output/query_names.hpp"
#include "output/report_text.hpp"
#include "output/subject_names.hpp"
#include "output/titles.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kWidth = 100;

/// With as many blanks on each side, so it may be one too wide.
std::string centred(std::string_view text, std::size_t width) {
  const std::size_t margin = (width + 1 - std::min(text.size(), width)) / 2;
  return fmt::format("{0:{1}}{2}{0:{1}}", "", margin, text);
}

struct Line {
  std::string accession;
  std::string title;
  std::string bits;
  std::string evalue;
};

struct Organism {
  TaxonId taxon;
  std::vector<Line> lines;
};

class OrganismFormat final : public Format {
 public:
  explicit OrganismFormat(SearchSummary search) : search_(std::move(search)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return false; }

  void format(const QueryReport& result, std::string& text) const override {
    text += fmt::format("\n{}\n\nQuery= {}\n\nLength={}\n\n{}\n", centred("Tax BLAST report", kWidth),
                        wrap_query_title(name_query(search_, result).defline), result.length,
                        centred("Organism Report", kWidth));
    text += result.hits.empty() ? "Accession...  Description... Score... E-value... \n"
                                : table(organisms_of(result));
  }

 private:
  /// In the order of their best hits.
  [[nodiscard]] std::vector<Organism> organisms_of(const QueryReport& result) const {
    std::vector<Organism> organisms;
    std::map<TaxonId, std::size_t> places;
    for (const Hit& hit : result.hits) {
      for (const HeaderNames& header : name_headers(search_, hit)) {
        if (header.taxon == 0) continue;
        const auto [place, is_new] = places.try_emplace(header.taxon, organisms.size());
        if (is_new) organisms.push_back({header.taxon});
        organisms[place->second].lines.push_back(
            {header.id ? header.id->versioned : fmt::format("BL_ORD_ID:{}", hit.ordinal), header.title,
             format_bit_score(hit.hsps.front().bit_score), format_short_evalue(hit.hsps.front().evalue)});
      }
    }
    return organisms;
  }

  [[nodiscard]] std::string heading(TaxonId taxon) const {
    const TaxonName name = search_.inputs.taxon_names->of(taxon);
    if (name.scientific == "N/A") return fmt::format("taxid {}", taxon);
    if (name.blast == "N/A") return one_line(name.scientific);
    const bool has_common = name.common != name.scientific;
    return one_line(fmt::format("{} {} [{}]", name.scientific,
                                has_common ? fmt::format("({})", name.common) : "", name.blast));
  }

  [[nodiscard]] std::string table(const std::vector<Organism>& organisms) const {
    constexpr std::size_t kLeastTitle = 20;
    constexpr std::size_t kNumbersAndBlanks = 16;
    std::size_t id_width = std::string_view("Accession").size();
    for (const Organism& organism : organisms) {
      for (const Line& line : organism.lines) id_width = std::max(id_width, line.accession.size());
    }
    const std::size_t title_width = std::max(kWidth - kNumbersAndBlanks, id_width + kLeastTitle) - id_width;
    std::string text =
        fmt::format("{:{}} {}Score E-value \n", "Accession", id_width, centred("Description", title_width));
    for (const auto& [taxon, lines] : organisms) {
      text += fmt::format("\n{}\n", centred(heading(taxon), kWidth));
      for (const Line& line : lines) {
        text += fmt::format(" {:{}} {} {:5} {:7} \n", line.accession, id_width,
                            fit_title(line.title, title_width), line.bits, line.evalue);
      }
    }
    return text;
  }

  SearchSummary search_;
};

}  // namespace

std::unique_ptr<Format> make_organism_format(const SearchSummary& search) {
  return std::make_unique<OrganismFormat>(search);
}

}  // namespace shardblast
