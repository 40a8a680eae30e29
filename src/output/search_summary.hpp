// What reports say about a search as a whole.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "database/database.hpp"
#include "database/names/taxonomy.hpp"
#include "output/report.hpp"
#include "scoring/length_adjustment.hpp"

namespace shardblast {

/// The release whose formats these are. Parsers choose their rules by it.
inline constexpr std::string_view kBlastVersion = "2.17.0+";

inline constexpr std::string_view kConvergedText = "\nSearch has CONVERGED!\n";

/// As the user named them.
struct SearchInputs {
  /// Visits the ordinal, title and length of every query. Only SAM's header asks for it.
  std::function<void(const std::function<void(const QueryReport&)>&)> for_each_query;
  std::string subjects;
  bool subjects_are_a_file = false;               ///< -subject, not -db
  std::shared_ptr<const TaxonNames> taxon_names;  ///< null if no column needs them
  bool parses_deflines = false;                   ///< those of the queries, and of a file of subjects
  bool shows_gis = false;
  const Database* whole_subjects = nullptr;  ///< if -subject_loc leaves only a part of each
};

enum class MaskedAs { kLower, kX };

struct SearchSummary {
  SearchInputs inputs;
  const Database* database = nullptr;
  const Selection* selection = nullptr;
  Totals totals;  ///< of the database, within its alias files
  std::string_view program;
  bool aligns_bases = false;
  bool translates_query = false;
  bool translates_subject = false;
  double evalue = 0;
  std::uint32_t most_hits = 0;
  std::optional<Range> query_loc;
  SearchSpace space;
  ScoreScale ungapped;
  ScoreScale gapped;
  bool has_gaps = true;
  GapCosts gaps;
  std::uint32_t window = 0;  ///< for two hits; 0 if one is enough
  bool masks_low_complexity = false;
  bool masks_softly = false;

  // Where residues are aligned:
  std::string matrix;
  ScoreMatrix scores{};
  CompositionMode composition = CompositionMode::kOff;
  int threshold = 0;

  // Where either side is translated:
  int query_gencode = 1;
  int db_gencode = 1;
  bool counts_linked = false;  ///< whether the list of subjects has the column N

  // Where bases are:
  bool is_megablast = false;
  int reward = 0;
  int penalty = 0;

  [[nodiscard]] const Database& subjects_in_full() const {
    return inputs.whole_subjects != nullptr ? *inputs.whole_subjects : *database;
  }
  [[nodiscard]] Molecule query_molecule() const {
    return aligns_bases || translates_query ? Molecule::kNucleotide : Molecule::kProtein;
  }
  /// The program and BLAST+'s version, as parsers expect them, and then ours.
  [[nodiscard]] std::string version_line() const;
  /// The paper that BLAST+ cites for this search, in the lines of the pairwise report.
  [[nodiscard]] std::string_view reference() const;
  /// Whether results are numbered as rounds.
  [[nodiscard]] bool has_rounds() const { return program == "psiblast"; }
  /// The constants of the query's profile, if it has one.
  [[nodiscard]] ScoreScale gapped_for(const QueryReport& query) const;
  [[nodiscard]] ScoreScale ungapped_for(const QueryReport& query) const;
  /// The masking, in the codes of the XML and JSON reports.
  [[nodiscard]] std::string filter() const;
  /// The letters that -query_loc leaves.
  [[nodiscard]] std::uint64_t searched_length(const QueryReport& query) const;
  [[nodiscard]] EffectiveSpace effective_space(const QueryReport& query) const;
  /// Some of the query's letters; N or X outside -query_loc.
  [[nodiscard]] std::vector<Letter> letters_in(const QueryReport& query, Interval range) const;
  /// The HSP's row of this query, with its masks shown.
  [[nodiscard]] std::string masked_row(const QueryReport& query, const Hsp& hsp, MaskedAs style) const;
  /// The line between an alignment's rows.
  [[nodiscard]] std::string midline(const Hsp& hsp) const;
};

}  // namespace shardblast
