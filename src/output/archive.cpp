// -outfmt 11: a Blast4-archive for each query, as BLAST+ writes one for each batch.
#include "output/archive.hpp"

#include <algorithm>
#include <climits>

#include "database/letters.hpp"
#include "output/asn1_ids.hpp"
#include "output/formats.hpp"
#include "output/markup.hpp"
#include "output/query_names.hpp"
#include "output/seq_align.hpp"
#include "output/subject_names.hpp"
#include "output/titles.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using asn::fields;
using asn::list;
using asn::named;
using asn::Value;

Value seq_data(Molecule molecule, Letters letters) {
  return molecule == Molecule::kProtein
             ? named("seq-data ncbieaa", asn::string(decode(letters)))
             : named("seq-data iupacna", asn::string(decode(letters, kBaseSymbols)));
}

/// `content` is its seq-data, or the ext that holds only parts of it.
Value bioseq(Value ids, const std::string& header, const std::string& title, Molecule molecule,
             std::uint64_t length, Value content) {
  Value line = fields(named("label str", asn::string("DefLine")),
                      named("data str", asn::string(fmt::format(">{}", header))));
  Value description = list(named(
      "user", fields(named("type str", asn::string("CFastaReader")), named("data", list(std::move(line))))));
  if (!title.empty()) description.add(named("title", asn::string(title)));
  Value instance =
      fields(named("repr", asn::word(length == 0 ? "virtual" : (content.text == "ext" ? "delta" : "raw"))),
             named("mol", asn::word(molecule == Molecule::kProtein ? "aa" : "na")),
             named("length", asn::count(length)));
  if (length > 0) instance.add(std::move(content));
  return fields(named("id", std::move(ids)), named("descr", std::move(description)),
                named("inst", std::move(instance)));
}

/// The aligned parts of a record, and the lengths of what lies between them.
Value aligned_parts(const Database& database, const Hit& hit) {
  std::vector<Interval> parts;
  parts.reserve(hit.hsps.size());
  for (const Hsp& hsp : hit.hsps)
    parts.push_back(
        {std::min(hsp.subject_start, hsp.subject_end) - 1, std::max(hsp.subject_start, hsp.subject_end)});
  std::ranges::sort(parts, {}, &Interval::begin);
  const std::uint64_t first_letter = database.span_of(hit.ordinal).first_letter;
  Value literals = list();
  std::uint64_t done = 0;
  const auto reach = [&](std::uint64_t end, bool with_letters) {
    if (end <= done) return;
    Value literal = fields(named("length", asn::count(end - done)));
    if (with_letters)
      literal.add(
          seq_data(database.index().molecule, read_letters(database, {first_letter + done, end - done})));
    literals.add(named("literal", std::move(literal)));
    done = end;
  };
  for (const Interval& part : parts) {
    reach(part.begin, false);
    reach(part.end, true);
  }
  reach(hit.length, false);
  return named("ext delta", std::move(literals));
}

Value karlin_block(const ScoreScale& scale, bool is_gapped) {
  return fields(named("lambda", asn::real(scale.lambda)), named("k", asn::real(scale.k)),
                named("h", asn::real(scale.entropy)), named("gapped", asn::boolean(is_gapped)));
}

Value option(const char* name, std::string_view kind, Value value) {
  return fields(named("name", asn::string(name)), named("value", named(kind, std::move(value))));
}

class ArchiveFormat final : public Format {
 public:
  explicit ArchiveFormat(SearchSummary search) : search_(std::move(search)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }
  [[nodiscard]] bool shows_masks() const override { return true; }

  void format(const QueryReport& result, std::string& text) const override {
    const Value archive = fields(named("request", request(result)), named("results", results(result)));
    const std::string document = fmt::format("{} ::= {}\n", kArchiveType, asn::print(archive));
    add_document(text, document, ",", result.hits.size(), [&](std::size_t at) {
      std::string aligns;
      for (const Value& align : asn::seq_aligns(search_, result, result.hits[at], asn::Detail::kExact))
        aligns.append(aligns.empty() ? "" : ",\n").append(asn::print(align));
      return aligns;
    });
  }

 private:
  [[nodiscard]] Value request(const QueryReport& result) const {
    const Molecule molecule = search_.query_molecule();
    Value query =
        bioseq(asn::ids_of_query(search_, result), query_title(result), name_query(search_, result).title,
               molecule, result.length, seq_data(molecule, search_.letters_in(result, {0, result.length})));
    Value body =
        fields(named("program", asn::string(std::string(search_.program))),
               named("service", asn::string(search_.is_megablast ? "megablast" : "plain")),
               named("queries bioseq-set", fields(named("seq-set", list(named("seq", std::move(query)))))),
               search_.inputs.subjects_are_a_file
                   ? named("subject sequences", subjects(result))
                   : named("subject database", asn::string(one_line(search_.inputs.subjects))),
               named("algorithm-options", options()));
    if (const std::optional<Range>& range = search_.query_loc) {
      const auto position = [](std::uint64_t place) {
        return asn::count(std::min<std::uint64_t>(place - 1, INT_MAX));
      };
      body.add(named("program-options", list(option("RequiredStart", "integer", position(range->first)),
                                             option("RequiredEnd", "integer", position(range->last)))));
    }
    return fields(named("ident", asn::string(std::string(kBlastVersion))),
                  named("body queue-search", std::move(body)));
  }

  /// The first query's archive has them all. The others have only what they align, lest each repeat a genome.
  [[nodiscard]] Value subjects(const QueryReport& result) const {
    const Database& database = search_.subjects_in_full();
    const Molecule molecule = database.index().molecule;
    Value all = list();
    const auto add = [&](const Hit& hit, Value content) {
      all.add(bioseq(asn::ids_of_subject(search_, hit), one_line(hit.title),
                     hit.title.empty() ? "" : name_headers(search_, hit).front().title, molecule, hit.length,
                     std::move(content)));
    };
    const auto record = [&](std::uint64_t ordinal) {
      return Hit{ordinal, database.span_of(ordinal).length, database.title(ordinal)};
    };
    if (result.ordinal == 0) {
      for (std::uint64_t ordinal = 0; ordinal < database.index().records(); ++ordinal)
        add(record(ordinal), seq_data(molecule, read_letters(database, database.span_of(ordinal))));
      return all;
    }
    for (const Hit& hit : result.hits) add(hit, aligned_parts(database, hit));
    if (result.hits.empty()) add(record(0), aligned_parts(database, record(0)));
    return all;
  }

  [[nodiscard]] Value options() const {
    Value all = list(option("EvalueThreshold", "cutoff e-value", asn::real(search_.evalue)));
    const auto add_number = [&](const char* name, std::int64_t value) {
      all.add(option(name, "integer", asn::integer(value)));
    };
    const auto add_switch = [&](const char* name, bool value) {
      all.add(option(name, "boolean", asn::boolean(value)));
    };
    if (search_.aligns_bases) {
      add_number("MatchReward", search_.reward);
      add_number("MismatchPenalty", search_.penalty);
    } else {
      all.add(option("MatrixName", "string", asn::string(search_.matrix)));
      add_number("WordThreshold", search_.threshold);
      add_number("CompositionBasedStats", static_cast<int>(search_.composition));
    }
    add_number("GapOpeningCost", search_.gaps.open);
    add_number("GapExtensionCost", search_.gaps.extend);
    add_number("WindowSize", search_.window);
    add_switch(search_.aligns_bases ? "DustFiltering" : "SegFiltering", search_.masks_low_complexity);
    add_switch("MaskAtHash", search_.masks_softly);
    add_switch("UngappedMode", !search_.has_gaps);
    if (search_.translates_query) add_number("QueryGeneticCode", search_.query_gencode);
    if (search_.translates_subject) add_number("DbGeneticCode", search_.db_gencode);
    if (!search_.has_gaps) add_switch("SumStatistics", search_.counts_linked);
    add_number("HitlistSize", search_.most_hits);
    return all;
  }

  [[nodiscard]] Value masks(const QueryReport& result) const {
    const Value id = asn::ids_of_query(search_, result).item(0);
    Value all = list();
    for (const auto& [frame, ranges] : result.masks) {
      const MaskTrim trim = MaskTrim::of(frame);
      Value intervals = list();
      for (const Range& range : ranges)
        intervals.add(asn::seq_interval(range.first - 1 + trim.low, range.last - 1 - trim.high, "", id));
      if (frame < 0) std::ranges::reverse(intervals.items);
      all.add(fields(named("locations", list(named("packed-int", std::move(intervals)))),
                     named("frame", asn::word(frame_word(search_.aligns_bases ? 1 : frame)))));
    }
    return all;
  }

  [[nodiscard]] Value results(const QueryReport& result) const {
    Value blocks = list(karlin_block(search_.ungapped, false));
    if (search_.has_gaps) blocks.add(karlin_block(search_.gapped, true));
    const EffectiveSpace space = search_.effective_space(result);
    Value stats = list(asn::string(fmt::format("{}{:.0f}", kSpaceStat, space.cells)),
                       asn::string(fmt::format("{}{:.0f}", kUsedSpaceStat, space.cells)),
                       asn::string(fmt::format("{}{}", kEdgeStat, space.edge)),
                       asn::string(fmt::format("{}{}", kLettersStat, search_.totals.letters)));
    if (search_.inputs.subjects_are_a_file)
      stats.add(asn::string(fmt::format("{}{}", kFileStat, one_line(search_.inputs.subjects))));
    return fields(named("alignments", result.hits.empty() ? list() : list(asn::word(kHole))),
                  named("masks", masks(result)), named("ka-blocks", std::move(blocks)),
                  named("search-stats", std::move(stats)));
  }

  SearchSummary search_;
};

}  // namespace

std::unique_ptr<Format> make_archive_format(const SearchSummary& search) {
  return std::make_unique<ArchiveFormat>(search);
}

}  // namespace shardblast
