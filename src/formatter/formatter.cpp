#include "formatter/formatter.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "database/subject_file.hpp"
#include "formatter/archived_search.hpp"
#include "formatter/subject_finder.hpp"
#include "output/archive.hpp"
#include "output/asn1_ids.hpp"
#include "output/formats.hpp"
#include "query/spool.hpp"
#include "search/select_records.hpp"
#include "search/summarize.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/text_input.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

using asn::Value;

std::unique_ptr<Database> open_subjects(const Value& archive, Molecule molecule, const Notify& notify) {
  if (const Value* name = request_of(archive).find("subject database"))
    return std::make_unique<Database>(name->text, molecule, notify);
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "archived subjects";
  File file(path, O_WRONLY | O_CREAT | O_EXCL, Fault::kOutput);
  for (const ArchivedSequence& subject : archived_subjects(archive, molecule)) {
    // An empty one would be left out, and move the numbers of the rest.
    const std::string letters = decode(subject.letters, symbols_of(molecule));
    file.write(fmt::format(">{}\n{}\n", subject.title, letters.empty() ? "N" : letters));
  }
  file.close();
  return open_subject_file(path, molecule, notify);
}

/// What two archives of one search have in common.
std::string search_of(const Value& archive) {
  const Value* database = request_of(archive).find("subject database");
  return fmt::format("{} {}", request_of(archive).at("program").text,
                     database != nullptr ? database->text : archived_stat(archive, kFileStat).value_or(""));
}

using MasksById = std::map<std::string, std::map<int, std::vector<Range>>>;

MasksById archived_masks(const Value& archive, bool is_translated) {
  MasksById masks;
  for (const Value& mask : archive.list("results masks")) {
    const Value* word = mask.find("frame");
    const auto* found = std::ranges::find(kFrames, word != nullptr ? word->text : "", frame_word);
    const int frame = is_translated && found != kFrames.end() ? *found : 0;
    const MaskTrim trim = MaskTrim::of(frame);
    for (const Value& location : mask.list("locations")) {
      for (const Value& part : location.list("packed-int")) {
        masks[asn::id_text(part.at("id"))][frame].push_back(
            {static_cast<std::uint64_t>(part.at("from").integer()) + 1 - trim.low,
             static_cast<std::uint64_t>(part.at("to").integer()) + 1 + trim.high});
      }
    }
  }
  return masks;
}

std::vector<FrameMasks> masks_of(const ArchivedSequence& query, MasksById& masks) {
  std::vector<FrameMasks> list;
  for (const std::string& id : query.ids) {
    for (const int frame : {0, 1, 2, 3, -1, -2, -3}) {
      std::vector<Range>& ranges = masks[id][frame];
      std::ranges::sort(ranges, {}, &Range::first);
      if (!ranges.empty()) list.push_back({frame, ranges});
    }
  }
  return list;
}

/// An archive states only that of its first query.
std::optional<EffectiveSpace> archived_space(const Value& archive) {
  const auto cells = to_number<double>(archived_stat(archive, kUsedSpaceStat).value_or(""));
  const auto edge = to_number<std::uint64_t>(archived_stat(archive, kEdgeStat).value_or(""));
  return cells >= 0 && edge ? std::optional(EffectiveSpace{*edge, cells.value_or(0)}) : std::nullopt;
}

class Formatter {
 public:
  /// The first archive tells of the search.
  Formatter(const Value& first, std::filesystem::path path, const FormatOptions& options,
            const Notify& notify)
      : path_(std::move(path)),
        settings_(resolve(archived_options(first))),
        database_(open_subjects(first, settings_.traits().subjects, notify)),
        selection_(select_records(alone_, *database_, std::nullopt, std::nullopt, notify)),
        search_(summarize(first, options, notify)),
        format_(make_format(options, settings_.program, search_, notify)),
        restorer_(search_) {}

  void start(const FormatOptions& options, Writer& writer) const {
    writer.start({format_->header(), files_with_taxonomy(options.taxonomy, *database_)});
  }

  void write(const Value& archive, std::uint32_t most_hits, Writer& writer) {
    const std::vector<ArchivedHsp> hsps = archived_hsps(archive);
    const std::vector<std::uint64_t> ordinals =
        find_subjects(*database_, search_.inputs.subjects_are_a_file, hsps);
    MasksById masks = archived_masks(archive, search_.translates_query);
    const std::uint64_t first_query = queries_;
    std::size_t next = 0;
    for (const ArchivedSequence& query : archived_queries(archive, search_.query_molecule())) {
      QueryReport report{.ordinal = queries_++,
                         .length = query.letters.size(),
                         .title = query.title,
                         .letters = query.letters};
      if (report.ordinal == first_query) report.space = archived_space(archive);
      std::vector<Hit> hits;
      for (; next < hsps.size() && std::ranges::count(query.ids, hsps[next].ids[0]) > 0; ++next) {
        const RecordSpan subject = database_->span_of(ordinals[next]);
        if (hits.empty() || hits.back().ordinal != ordinals[next])
          hits.push_back({ordinals[next], subject.length, database_->title(ordinals[next])});
        hits.back().hsps.push_back(restorer_.restore(hsps[next], report, subject));
      }
      if (!hits.empty() && search_.searched_length(report) == 0)
        throw asn::Mismatch("a query ends before its range");
      hits.resize(std::min<std::size_t>(hits.size(), most_hits));
      if (!hits.empty() && format_->shows_masks()) report.masks = masks_of(query, masks);
      report.hits = HitList(std::move(hits));
      std::string text;
      format_->format(report, text);
      writer.write(text);
    }
    if (next < hsps.size()) throw asn::Mismatch(fmt::format("{} is none of the queries", hsps[next].ids[0]));
  }

  void finish(Writer& writer) const { writer.finish(format_->footer(queries_)); }

 private:
  [[nodiscard]] SearchSummary summarize(const Value& first, const FormatOptions& options,
                                        const Notify& notify) const {
    const Value* name = request_of(first).find("subject database");
    const bool is_parsed = std::ranges::any_of(archived_queries(first, settings_.traits().queries),
                                               &ArchivedSequence::is_parsed);
    SearchSummary search = summarize_search(
        settings_, *database_, selection_,
        {.for_each_query = [this](const auto& visit) { for_each_query(visit); },
         .subjects = name != nullptr ? name->text : archived_stat(first, kFileStat).value_or("archive"),
         .subjects_are_a_file = name == nullptr,
         .taxon_names = load_taxon_names(options, *database_, notify),
         .parses_deflines = options.parse_deflines || is_parsed,
         .shows_gis = options.show_gis});
    const std::uint64_t letters = to_number<std::uint64_t>(archived_stat(first, kLettersStat).value_or(""))
                                      .value_or(search.totals.letters);
    if (name != nullptr && letters != search.totals.letters)
      fail(Fault::kDatabase, "{} has changed since the search: it had {} letters, and has {}", name->text,
           letters, search.totals.letters);
    search.totals.letters = letters;  // fewer than the file's with -subject_loc
    return search;
  }

  void for_each_query(const std::function<void(const QueryReport&)>& visit) const {
    TextInput input(path_);
    for (std::uint64_t ordinal = 0; const std::optional<Value> archive = asn::read(input, kArchiveType);) {
      for (const ArchivedSequence& query : archived_queries(*archive, settings_.traits().queries))
        visit({ordinal++, query.letters.size(), query.title});
    }
  }

  std::filesystem::path path_;
  World alone_;
  Settings settings_;
  std::unique_ptr<Database> database_;
  Selection selection_;
  SearchSummary search_;
  std::unique_ptr<Format> format_;
  HspRestorer restorer_;
  std::uint64_t queries_ = 0;
};

}  // namespace

void format_archives(const std::filesystem::path& archives, const FormatOptions& format,
                     std::uint32_t most_hits, Writer& writer, const Notify& notify) {
  std::optional<TemporaryFolder> folder;
  const std::filesystem::path path = lists_queries(format.outfmt) ? spool({archives}, folder).file : archives;
  TextInput input(path);
  std::optional<Value> archive = asn::read(input, kArchiveType);
  if (!archive) {
    notify(fmt::format("warning: {} is empty: there are no queries", input.name()));
    writer.start({});
    return writer.finish("");
  }
  try {
    const std::string search = search_of(*archive);
    Formatter formatter(*archive, path, format, notify);
    formatter.start(format, writer);
    for (; archive; archive = asn::read(input, kArchiveType)) {
      if (search_of(*archive) != search) throw asn::Mismatch("it is of another search than the first");
      formatter.write(*archive, most_hits, writer);
    }
    formatter.finish(writer);
  } catch (const asn::Mismatch& error) {
    input.reject(input.line(), fmt::format("the archive that ends here cannot be used: {}", error.what()));
  }
}

}  // namespace shardblast
