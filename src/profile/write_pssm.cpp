#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "profile/pssm_file.hpp"
#include "scoring/ungapped_scale.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

constexpr int kForbidden = -32768;

std::string real(double value) {
  if (value == 0) return "{ 0, 10, 0 }";
  const std::string text = fmt::format("{:.14e}", value);
  const std::size_t mark = text.find('e');
  std::string digits = text.substr(0, mark);
  digits.erase(digits.find_last_not_of('0') + 1);
  const auto decimals = static_cast<int>(digits.size() - digits.find('.') - 1);
  std::erase(digits, '.');
  return fmt::format("{{ {}, 10, {} }}", digits, to_number<int>(text.substr(mark + 1)).value() - decimals);
}

/// ASN.1 takes only visible ASCII.
std::string visible_string(std::string_view title) {
  std::string text = "\"";
  for (const char c : title) text.append(c == '"' ? 2 : 1, c >= ' ' && c <= '~' ? c : '#');
  return text + '"';
}

std::string hexadecimal(Letters letters) {
  constexpr std::size_t kInLine = 39;
  constexpr std::size_t kIndent = 14;
  std::string text;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if ((at + kIndent) % kInLine == 0) text += '\n';
    text += fmt::format("{:02X}", kNcbiSymbols.find(kProteinSymbols[letters[at]]));
  }
  return text;
}

/// `value(position, symbol)` gives each line.
void write_list(const Output& out, std::size_t positions, const auto& value) {
  std::string text;
  for (std::size_t at = 0; at < positions; ++at, text.clear()) {
    for (const char symbol : kNcbiSymbols) {
      const bool is_last = at + 1 == positions && symbol == kNcbiSymbols.back();
      fmt::format_to(std::back_inserter(text), "        {}{}\n", value(at, symbol), is_last ? "" : ",");
    }
    out.write(text);
  }
}

double information_of(const ResidueVector& frequencies, const ResidueVector& background) {
  constexpr double kLeastRatio = 1e-4;
  double bits = 0;
  for (int a = 0; a < kStandardResidues; ++a) {
    if (const double ratio = frequencies[a] / background[a]; ratio > kLeastRatio)
      bits += frequencies[a] * std::log2(ratio);
  }
  return bits;
}

std::string constants_table(const Pssm& pssm, const PssmOrigin& origin, const ProfileScorer& scorer) {
  const ProfileConstants& search = origin.is_input ? pssm.profile.constants : origin.search;
  const ScoreScale standard =
      fit_ungapped_scale(scorer.matrix(), pssm.letters, std::nullopt).value_or(scorer.ideal());
  const ScoreScale& gapped = scorer.gapped();
  const ProfileConstants psi =
      search.k > 0 ? search : ProfileConstants{gapped.k, standard.lambda, standard.k};
  const auto line = [](std::string_view name, double k, double lambda) {
    return fmt::format("{:21}{:.4f}     {:.4f}\n", name, k, lambda);
  };
  const std::string of_sequence =
      line("Standard Ungapped", standard.k, standard.lambda) + line("Standard Gapped", psi.k, gapped.lambda);
  return fmt::format("\n{:22}K         Lambda\n{}{}{}", "", origin.is_input ? "" : of_sequence,
                     line("PSI Ungapped", psi.ungapped_k, psi.ungapped_lambda),
                     line("PSI Gapped", psi.k, gapped.lambda));
}

}  // namespace

void write_pssm(const Output& out, const Pssm& pssm, const PssmOrigin& origin, const ProfileScorer& scorer) {
  const QueryProfile& profile = pssm.profile;
  out.write(fmt::format(R"(PssmWithParameters ::= {{
  pssm {{
    isProtein TRUE,
    numRows 28,
    numColumns {0},
    byRow FALSE,
    query seq {{
      id {{
        local str "Query_{1}"
      }},
      descr {{
        title {2}
      }},
      inst {{
        repr raw,
        mol aa,
        length {0},
        seq-data ncbistdaa '{3}'H
      }}
    }},
    intermediateData {{
      freqRatios {{
)",
                        pssm.letters.size(), origin.ordinal + 1, visible_string(pssm.title),
                        hexadecimal(pssm.letters)));
  write_list(out, pssm.letters.size(), [&](std::size_t at, char symbol) {
    return real(residue(symbol) < kStandardResidues ? profile.frequencies[at][residue(symbol)] : 0);
  });
  out.write("      }\n    },\n    finalData {\n      scores {\n");
  write_list(out, pssm.letters.size(), [&](std::size_t at, char symbol) {
    const int score = symbol == '-' ? kLowestProfileScore : profile.scores[at][residue(symbol)];
    return score == kLowestProfileScore ? kForbidden : score;
  });
  const ProfileConstants& constants = profile.constants;
  out.write(fmt::format(R"(      }},
      lambda {},
      kappa {},
      h {},
      lambdaUngapped {},
      kappaUngapped {},
      hUngapped {}
    }}
  }},
  params {{
    pseudocount {},
    rpsdbparams {{
      matrixName "{}",
      gapOpen {},
      gapExtend {}
    }}
  }}
}}
)",
                        real(scorer.gapped().lambda), real(constants.k), real(scorer.gapped().entropy),
                        real(constants.ungapped_lambda), real(constants.ungapped_k),
                        real(constants.ungapped_entropy), origin.pseudocount, scorer.matrix().name,
                        origin.gaps.open, origin.gaps.extend));
}

void write_ascii_pssm(const Output& out, const Pssm& pssm, const PssmOrigin& origin,
                      const ProfileScorer& scorer) {
  const QueryProfile& profile = pssm.profile;
  int largest = 0;
  for (const ScoreRow& row : profile.scores) {
    for (int a = 0; a < kStandardResidues; ++a) largest = std::max(largest, std::abs(row[a]));
  }
  const std::size_t width = 2 + std::to_string(largest).size();
  const bool has_notes = !pssm.notes.empty();
  std::string text = "\nLast position-specific scoring matrix computed";
  if (has_notes) {
    text +=
        ", weighted observed percentages rounded down, information per position, and relative weight of "
        "gapless real matches to pseudocounts";
  }
  const auto end = std::back_inserter(text);
  const auto add_letters = [&](std::size_t each) {
    for (int a = 0; a < kStandardResidues; ++a) fmt::format_to(end, "{:>{}}", kProteinSymbols[a], each);
  };
  text += "\n         ";
  add_letters(width);
  if (has_notes) add_letters(4);
  out.write(text + '\n');
  for (std::size_t at = 0; at < pssm.letters.size(); ++at) {
    text = fmt::format("{:5} {}  ", at + 1, kProteinSymbols[pssm.letters[at]]);
    for (int a = 0; a < kStandardResidues; ++a) fmt::format_to(end, "{:{}}", profile.scores[at][a], width);
    text += ' ';
    if (has_notes) {
      for (const double share : pssm.notes[at].observed)
        fmt::format_to(end, "{:4}", std::lround(100 * share));
      fmt::format_to(end, "  {:.2f} {:{}.2f}",
                     information_of(profile.frequencies[at], scorer.matrix().robinson), pssm.notes[at].weight,
                     profile.frequencies[at] == ResidueVector{} ? 8 : 1);
    }
    out.write(text + '\n');
  }
  out.write(constants_table(pssm, origin, scorer));
}

}  // namespace shardblast
