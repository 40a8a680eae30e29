// -outfmt 0 to 4: the reports for people. Parsers depend on their every blank line.
#include <fmt/format.h>

#include <algorithm>

#include "output/formats.hpp"
#include "output/html.hpp"
#include "output/markup.hpp"
#include "output/numbers.hpp"
#include "output/query_anchored.hpp"
#include "output/query_names.hpp"
#include "output/report_text.hpp"
#include "output/subject_names.hpp"
#include "output/titles.hpp"

namespace shardblast {
namespace {

constexpr std::string_view kCompositionReference =
    "Alejandro A. Schaffer,\n"
    "L. Aravind, Thomas L. Madden, Sergei Shavirin, John L. Spouge, Yuri\n"
    "I. Wolf, Eugene V. Koonin, and Stephen F. Altschul (2001),\n"
    "\"Improving the accuracy of PSI-BLAST protein database searches with\n"
    "composition-based statistics and other refinements\", Nucleic Acids\n"
    "Res. 29:2994-3005.\n\n\n";

constexpr std::string_view kRoundsReferences =
    "Reference for compositional score matrix adjustment: Stephen F.\n"
    "Altschul, John C. Wootton, E. Michael Gertz, Richa Agarwala,\n"
    "Aleksandr Morgulis, Alejandro A. Schaffer, and Yi-Kuo Yu (2005)\n"
    "\"Protein database searches using compositionally adjusted\n"
    "substitution matrices\", FEBS J. 272:5101-5109.\n\n\n"
    "Reference for composition-based statistics starting in round 2:\n"
    "Alejandro A. Schaffer, L. Aravind, Thomas L. Madden, Sergei\n"
    "Shavirin, John L. Spouge, Yuri I. Wolf, Eugene V. Koonin, and\n"
    "Stephen F. Altschul (2001), \"Improving the accuracy of PSI-BLAST\n"
    "protein database searches with composition-based statistics and\n"
    "other refinements\", Nucleic Acids Res. 29:2994-3005.\n\n\n";

/// Rounded, but 100% only if exact.
std::string share(std::uint64_t part, std::uint64_t whole) {
  const auto rounded = std::lround(percent(part, whole));
  return fmt::format("{}/{} ({}%)", part, whole, part == whole ? rounded : std::min(rounded, 99L));
}

/// With sum statistics it need not be the first.
const Hsp& top_hsp(const Hit& hit) { return *std::ranges::max_element(hit.hsps, {}, &Hsp::bit_score); }

std::string_view method(Adjustment adjustment) {
  if (adjustment == Adjustment::kNone) return "";
  return adjustment == Adjustment::kScaled ? ", Method: Composition-based stats."
                                           : ", Method: Compositional matrix adjust.";
}

/// One side of an alignment, a line at a time.
class RowPrinter {
 public:
  RowPrinter(std::string_view label, std::uint64_t start, bool is_backward, bool is_translated)
      : label_(label),
        next_(static_cast<std::int64_t>(start)),
        direction_(is_backward ? -1 : 1),
        step_(is_translated ? 3 : 1) {}

  std::string line(std::string_view letters, std::size_t margin) {
    const std::int64_t count = std::ssize(letters) - std::ranges::count(letters, '-');
    if (count == 0) return fmt::format("{}  {:{}}{}  \n", label_, "", margin, letters);
    const std::int64_t first = next_;
    next_ += direction_ * step_ * count;
    return fmt::format("{}  {:<{}}{}  {}\n", label_, first, margin, letters, next_ - direction_);
  }

 private:
  std::string_view label_;
  std::int64_t next_;
  std::int64_t direction_;
  std::int64_t step_;
};

class PairwiseFormat final : public Format {
 public:
  PairwiseFormat(SearchSummary search, FormatKind kind, FormatOptions layout)
      : search_(std::move(search)), kind_(kind), layout_(std::move(layout)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return layout_.num_alignments > 0; }
  [[nodiscard]] bool shows_masks() const override { return needs_aligned_rows(); }

  [[nodiscard]] std::string header() const override {
    std::string text = fmt::format(
        "{}{}\n\n\n{}{}\n\n\n", layout_.html ? kPageStart : "", bold(search_.version_line()),
        citation("Reference", search_.is_megablast ? "10890397" : "9254694"), search_.reference());
    if (search_.program == "blastp")
      text.append(citation("Reference for composition-based statistics", "11452024"))
          .append(kCompositionReference);
    if (search_.has_rounds()) text += kRoundsReferences;
    return text + fmt::format("\nDatabase: {}\n           {} sequences; {} total letters\n\n",
                              database_title(), with_commas(search_.totals.records),
                              with_commas(search_.totals.letters));
  }

  void format(const QueryReport& result, std::string& text) const override {
    if (search_.has_rounds()) text += fmt::format("Results from round {}\n", result.round.number);
    text += fmt::format("\n\n{} {}\n\nLength={}\n", bold("Query="),
                        as_text(wrap_query_title(name_query(search_, result).defline)), result.length);
    if (result.hits.empty()) {
      text += "\n\n***** No hits found *****\n\n\n";
    } else {
      add_descriptions(text, result.hits, result.round);
      text += "\n\n";
      add_alignments(text, result);
    }
    text += statistics(result);
    if (result.round.has_converged) text += kConvergedText;
  }

  /// It gives no date, so that a rebuilt database gives the same bytes.
  [[nodiscard]] std::string footer(std::uint64_t /*queries*/) const override {
    std::string text = fmt::format(
        "\n\n  Database: {}\n    Posted date:  Unknown\n  Number of letters in database: {}\n"
        "  Number of sequences in database:  {}\n\n\n\nMatrix: {}\n",
        database_title(), with_commas(search_.totals.letters), with_commas(search_.totals.records),
        search_.aligns_bases ? fmt::format("blastn matrix {} {}", search_.reward, search_.penalty)
                             : search_.matrix);
    if (search_.has_gaps) {
      const bool is_linear = search_.gaps.first() == 0;
      text += fmt::format("Gap Penalties: Existence: {}, Extension: {:g}\n", search_.gaps.open,
                          is_linear ? search_.reward / 2.0 - search_.penalty : search_.gaps.extend);
    }
    if (search_.threshold > 0) text += fmt::format("Neighboring words threshold: {}\n", search_.threshold);
    if (search_.window > 0) text += fmt::format("Window for multiple hits: {}\n", search_.window);
    return text.append(layout_.html ? kPageEnd : "");
  }

 private:
  [[nodiscard]] std::string as_text(const std::string& text) const {
    return layout_.html ? html_escaped(text) : text;
  }

  [[nodiscard]] std::string bold(const std::string& text) const {
    return layout_.html ? fmt::format("<b>{}</b>", text) : text;
  }

  [[nodiscard]] std::string citation(std::string_view heading, std::string_view pubmed_id) const {
    return layout_.html ? citation_link(heading, pubmed_id) : fmt::format("{}: ", heading);
  }

  [[nodiscard]] std::string database_title() const {
    return as_text(one_line(search_.inputs.subjects_are_a_file
                                ? "User specified sequence set (Input: " + search_.inputs.subjects + ")."
                                : search_.database->index().title));
  }

  void add_descriptions(std::string& text, const HitList& hits, const ProfileRound& round) const {
    const std::size_t count = std::min<std::size_t>(layout_.num_descriptions, hits.size());
    if (count == 0) return;
    std::size_t bits_width = std::string_view("(Bits)").size();
    std::size_t evalue_width = std::string_view("Value").size();
    for (std::size_t at = 0; at < count; ++at) {
      const Hit& hit = hits[at];
      bits_width = std::max(bits_width, format_bit_score(top_hsp(hit).bit_score).size());
      evalue_width = std::max(evalue_width, format_short_evalue(top_hsp(hit).evalue).size());
    }
    text += fmt::format("{:{}}  {:{}}    E\n{:{}} {:{}}  Value{}\n", "", kTextWidth, "Score", bits_width,
                        "Sequences producing significant alignments:", kTextWidth, "(Bits)", bits_width,
                        search_.counts_linked ? fmt::format("{:>{}}", "N", evalue_width - 2) : "");
    const auto add_list = [&](std::string_view heading, bool were_in_model) {
      text += heading;
      for (std::size_t at = 0; at < count; ++at) {
        const Hit& hit = hits[at];
        if (std::ranges::binary_search(round.in_model, hit.ordinal) != were_in_model) continue;
        std::string title = name_subject(search_, hit).defline;
        if (search_.inputs.shows_gis && title.starts_with("gi|"))
          title.insert(std::min(title.find(' '), title.size()), 1, ' ');
        title = fit_title(title);
        std::string bits = fmt::format("{:{}}", format_bit_score(top_hsp(hit).bit_score), bits_width);
        if (layout_.html) {
          const HitLinks links(search_, hit);
          title = links.title(title);
          bits = links.score(bits);
        }
        text += fmt::format("{}  {}  {:{}}{}\n", title, bits, format_short_evalue(top_hsp(hit).evalue),
                            evalue_width,
                            search_.counts_linked ? fmt::format("  {}", hit.hsps.front().linked) : "");
      }
    };
    if (round.in_model.empty()) return add_list("\n", false);
    add_list("Sequences used in model and found again:\n\n", true);
    add_list("\nSequences not found previously or not previously below threshold:\n\n", false);
  }

  void add_alignments(std::string& text, const QueryReport& result) const {
    if (kind_ != FormatKind::kPairwise) {
      const std::string stacked = as_text(anchored_alignments(search_, kind_, layout_, result));
      text += stacked;
      return;
    }
    for (std::size_t at = 0; at < std::min<std::size_t>(layout_.num_alignments, result.hits.size()); ++at)
      text += alignments(result, result.hits[at]);
  }

  [[nodiscard]] std::string alignments(const QueryReport& result, const Hit& hit) const {
    const SubjectNames names = name_subject(search_, hit);
    // A parsed identifier does not count towards the width.
    const auto wrapped = [is_parsed = names.defline != names.hit_def](const std::string& defline) {
      const std::size_t rest = is_parsed ? defline.find(' ') + 1 : 0;
      return defline.substr(0, rest) + wrap_subject_title(defline.substr(rest));
    };
    std::string titles = wrapped(names.defline);
    for (const std::string& defline : names.more_deflines) titles.append("\n ").append(wrapped(defline));
    if (layout_.html) {
      titles = HitLinks(search_, hit).heading(titles);
    } else if (search_.inputs.subjects_are_a_file && !search_.inputs.parses_deflines) {
      titles.insert(0, 1, ' ');
    }
    std::string text = fmt::format(">{}\nLength={}\n\n", titles, hit.length);
    for (const Hsp& hsp : hit.hsps) text += scores(hsp) + "\n" + rows(result, hsp) + "\n";
    return text;
  }

  [[nodiscard]] std::string scores(const Hsp& hsp) const {
    std::string text = fmt::format(
        " Score = {} bits ({}),  Expect{} = {}{}\n Identities = {}", format_bit_score(hsp.bit_score),
        hsp.score, hsp.linked > 1 ? fmt::format("({})", hsp.linked) : "", format_short_evalue(hsp.evalue),
        method(hsp.adjustment), share(hsp.identities, hsp.length));
    if (!search_.aligns_bases) text += ", Positives = " + share(hsp.positives, hsp.length);
    text += ", Gaps = " + share(hsp.gaps, hsp.length) + "\n";
    if (search_.aligns_bases) {
      text += fmt::format(" Strand=Plus/{}\n", hsp.subject_frame < 0 ? "Minus" : "Plus");
    } else if (search_.translates_query && search_.translates_subject) {
      text += fmt::format(" Frame = {:+}/{:+}\n", hsp.query_frame, hsp.subject_frame);
    } else if (search_.translates_query || search_.translates_subject) {
      text += fmt::format(" Frame = {:+}\n", search_.translates_query ? hsp.query_frame : hsp.subject_frame);
    }
    return text;
  }

  [[nodiscard]] std::string rows(const QueryReport& result, const Hsp& hsp) const {
    // BLAST+ measures positions that count from 0.
    const std::uint64_t highest =
        std::max({hsp.query_start, hsp.query_end, hsp.subject_start, hsp.subject_end}) - 1;
    const std::size_t margin = std::to_string(highest).size() + 2;
    RowPrinter query("Query", hsp.query_start, hsp.query_frame < 0, search_.translates_query);
    RowPrinter subject("Sbjct", hsp.subject_start, hsp.subject_frame < 0, search_.translates_subject);
    const std::string query_row = search_.masked_row(result, hsp, MaskedAs::kLower);
    const std::string midline = search_.midline(hsp);
    std::string text;
    for (std::size_t at = 0; at < midline.size(); at += layout_.line_length) {
      const auto part = [&](std::string_view row) { return row.substr(at, layout_.line_length); };
      text += query.line(part(query_row), margin);
      text += fmt::format("       {:{}}{}\n", "", margin, part(midline));
      text += subject.line(part(hsp.subject_row), margin) + "\n";
    }
    return text;
  }

  [[nodiscard]] std::string constants(const ScoreScale& scale, bool with_sigma) const {
    std::string headings = "Lambda      K        H";
    std::vector values{scale.lambda, scale.k, scale.entropy};
    if (!search_.aligns_bases && search_.has_gaps) {
      headings += with_sigma ? "        a         alpha    sigma" : "        a         alpha";
      values.insert(values.end(), {scale.alpha, scale.alpha_v});
      if (with_sigma) values.push_back(scale.sigma);
    }
    std::string text = headings + "\n";
    for (const double value : values) text += fmt::format("{:#8.3g} ", value);
    return text + "\n";
  }

  [[nodiscard]] std::string statistics(const QueryReport& result) const {
    return fmt::format("\n{}\n{}\nEffective search space used: {:.0f}\n",
                       constants(search_.ungapped_for(result), false),
                       search_.has_gaps ? "Gapped\n" + constants(search_.gapped_for(result), true) : "",
                       search_.effective_space(result).cells);
  }

  SearchSummary search_;
  FormatKind kind_;
  FormatOptions layout_;
};

}  // namespace

std::unique_ptr<Format> make_pairwise_format(const SearchSummary& search, FormatKind kind,
                                             const FormatOptions& layout) {
  return std::make_unique<PairwiseFormat>(search, kind, layout);
}

}  // namespace shardblast
