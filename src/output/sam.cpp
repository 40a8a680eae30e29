// -outfmt 17: SAM. As in BLAST+, the queries are the references unless SR asks for the subjects.
#include <fmt/format.h>

#include <algorithm>

#include "output/formats.hpp"
#include "output/numbers.hpp"
#include "output/query_names.hpp"
#include "output/subject_names.hpp"
#include "sequence/alphabet.hpp"
#include "shardblast/shardblast.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// The header names every reference, and is made in memory.
constexpr std::uint64_t kMostReferences = 10'000'000;

/// One sequence's part in an alignment.
struct Side {
  std::string name;
  std::uint64_t length;
  std::uint64_t first;  ///< on its plus strand
  std::uint64_t last;
  std::string row;
};

std::string cigar(const Side& read, const Side& reference, bool is_minus) {
  const auto operation = [&](std::size_t at) {
    if (read.row[at] == '-') return 'D';
    return reference.row[at] == '-' ? 'I' : 'M';
  };
  const auto clip = [](std::uint64_t bases) { return bases == 0 ? "" : fmt::format("{}H", bases); };
  const std::uint64_t before = read.first - 1;
  const std::uint64_t after = read.length - read.last;
  std::string text = clip(is_minus ? after : before);
  for (std::size_t start = 0, end = 0; start < read.row.size(); start = end) {
    while (end < read.row.size() && operation(end) == operation(start)) ++end;
    text += fmt::format("{}{}", end - start, operation(start));
  }
  return text + clip(is_minus ? before : after);
}

/// For lines of @SQ. A record could not say which of two references it means.
void refuse_equal_names(std::string_view lines, std::string_view kind, std::string_view remedy) {
  std::vector<std::string_view> names = split(lines, "\n");
  for (std::string_view& name : names) name = name.substr(0, name.rfind('\t'));
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    fail(Fault::kInput, "SAM needs a name of its own for each {}, and two are called {}; {}, or rename one",
         kind, twice->substr(twice->find(':') + 1), remedy);
  }
}

class SamFormat final : public Format {
 public:
  SamFormat(SearchSummary search, FormatWords words, const Notify& notify) : search_(std::move(search)) {
    for (const std::string_view word : words) {
      if (word == "SQ") {
        has_bases_ = true;
      } else if (word == "SR") {
        refers_to_subjects_ = true;
      } else {
        notify(fmt::format("warning: -outfmt 17 takes SQ and SR, so '{}' is left out", word));
      }
    }
  }

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }

  [[nodiscard]] std::string header() const override {
    return fmt::format("@HD\tVN:1.2\t{}\n{}@PG\tID:0\tVN:{}\tPN:shardblast\n",
                       refers_to_subjects_ ? "GO:query" : "SO:coordinate\tGO:reference",
                       refers_to_subjects_ ? list_subjects() : list_queries(), version());
  }

  void format(const QueryReport& result, std::string& text) const override {
    std::vector<std::pair<std::uint64_t, std::string>> records;
    const std::string own_name = query_name(result);
    for (const Hit& hit : result.hits) {
      const std::string name =
          sam_name(search_, hit, refers_to_subjects_ ? SamRole::kReference : SamRole::kRead);
      for (const Hsp& hsp : hit.hsps) {
        const auto [first, last] = std::minmax(hsp.subject_start, hsp.subject_end);
        Side query{own_name, result.length, hsp.query_start, hsp.query_end, hsp.query_row};
        Side subject{name, hit.length, first, last, hsp.subject_row};
        if (refers_to_subjects_ && hsp.subject_frame < 0) {
          reverse_complement(query.row);
          reverse_complement(subject.row);
        }
        records.emplace_back(hsp.query_start,
                             refers_to_subjects_ ? record(query, subject, hsp) : record(subject, query, hsp));
      }
    }
    if (!refers_to_subjects_)
      std::ranges::stable_sort(records, {}, [](const auto& pair) { return pair.first; });
    for (const auto& [position, line] : records) text += line;
  }

 private:
  static std::string reference_line(const std::string& name, std::uint64_t length) {
    return length == 0 ? "" : fmt::format("@SQ\tSN:{}\tLN:{}\n", name, length);
  }

  [[nodiscard]] std::string query_name(const QueryReport& query) const {
    std::string name = name_query(search_, query).id;
    const SamRole role = refers_to_subjects_ ? SamRole::kRead : SamRole::kReference;
    return suits_sam(name, role) ? name : numbered_query(query.ordinal);
  }

  [[nodiscard]] std::string list_queries() const {
    std::string text;
    search_.inputs.for_each_query([&](const QueryReport& query) {
      if (query.ordinal == kMostReferences)
        fail(Fault::kInput, "-outfmt 17 takes at most {} queries; use '17 SR'", kMostReferences);
      text += reference_line(query_name(query), query.length);
    });
    if (search_.inputs.parses_deflines) refuse_equal_names(text, "query", "leave out -parse_deflines");
    return text;
  }

  [[nodiscard]] std::string list_subjects() const {
    const Database& database = search_.subjects_in_full();
    if (database.index().records() > kMostReferences)
      fail(Fault::kInput, "-outfmt '17 SR' takes at most {} subjects; leave out SR", kMostReferences);
    const bool has_own_names = search_.inputs.subjects_are_a_file ? search_.inputs.parses_deflines
                                                                  : database.index().has(kParsedSeqIds);
    std::string text;
    for (std::size_t chunk = 0; chunk < database.index().chunks.size(); ++chunk) {
      for_each_record(database, chunk, has_own_names ? DescriptionParts::kAll : DescriptionParts::kTaxa,
                      [&](const RecordHeaders& record) {
                        text += reference_line(
                            sam_name(search_, record.ordinal, record.headers, SamRole::kReference),
                            record.length);
                      });
    }
    if (has_own_names) refuse_equal_names(text, "subject", "do without parsed identifiers");
    return text;
  }

  /// BLAST+'s NM counts only gaps, and its PI leaves them out.
  [[nodiscard]] std::string record(const Side& read, const Side& reference, const Hsp& hsp) const {
    constexpr int kReversed = 16;
    const bool is_minus = hsp.subject_frame < 0;
    std::string bases = has_bases_ ? read.row : "*";
    std::erase(bases, '-');
    return fmt::format(
        "{}\t{}\t{}\t{}\t255\t{}\t*\t0\t0\t{}\t*\tAS:i:{}\tEV:f:{:g}\tNM:i:{}\tPI:f:{:.2f}\tBS:f:{:g}\n",
        read.name, is_minus ? kReversed : 0, reference.name, reference.first,
        cigar(read, reference, is_minus), bases, hsp.score, reported_evalue(hsp.evalue), hsp.gaps,
        percent(hsp.identities, hsp.length - hsp.gaps), hsp.bit_score);
  }

  SearchSummary search_;
  bool has_bases_ = false;
  bool refers_to_subjects_ = false;
};

}  // namespace

std::unique_ptr<Format> make_sam_format(const SearchSummary& search, FormatWords words,
                                        const Notify& notify) {
  return std::make_unique<SamFormat>(search, words, notify);
}

}  // namespace shardblast
