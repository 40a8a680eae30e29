// The parts of dbcmd, which prints what blastdbcmd does.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/database.hpp"
#include "database/names/taxonomy.hpp"
#include "support/output.hpp"

namespace shardblast::cli {

/// The part of a sequence to print.
struct Excerpt {
  std::optional<Range> range;
  bool is_minus = false;
};

struct Entry {
  std::string id;
  Excerpt excerpt;
};

struct EntryStyle {
  std::string outfmt;
  std::uint64_t line_length = 0;
  bool target_only = false;
  bool ctrl_a = false;
  bool long_seqids = false;
  TaxonNames names;
};

/// Those of the selection.
void write_all_entries(const Database& database, const Selection& selection, const Excerpt& excerpt,
                       const EntryStyle& style, const Output& out);
/// Returns the identifiers that the database lacks.
std::vector<std::string> write_entries(const Database& database, const std::vector<Entry>& entries,
                                       const EntryStyle& style, const Output& out);

std::string info_text(const Database& database);
std::string metadata_of(const Database& database, const std::filesystem::path& prefix);
std::string taxa_text(const Database& database, const TaxonNames& names, std::string_view outfmt);
/// Opens those of the molecule, and leaves out any that an alias file among them lists if `only_outermost`.
std::deque<Database> open_listed(const std::filesystem::path& folder, bool recursive,
                                 std::optional<Molecule> molecule, bool only_outermost);
std::string list_text(const std::deque<Database>& databases, std::string_view outfmt);

/// The field %S, %L, %B or %K; nothing for another letter.
std::optional<std::string> name_field(char letter, const TaxonNames& names, TaxonId taxon);

/// Appends `outfmt` and a line end to `text`, and calls `field` in place of each % and its letter.
void expand_fields(std::string_view outfmt, std::string& text, const std::function<void(char)>& field);

}  // namespace shardblast::cli
