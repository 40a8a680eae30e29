// The parts of dbcmd, which prints what blastdbcmd does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/database.hpp"
#include "database/names/taxonomy.hpp"
#include "database/search_path.hpp"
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

void write_all_entries(const Database& database, const Excerpt& excerpt, const EntryStyle& style,
                       const Output& out);
/// Returns the identifiers that the database lacks.
std::vector<std::string> write_entries(const Database& database, const std::vector<Entry>& entries,
                                       const EntryStyle& style, const Output& out);

std::string info_text(const Database& database);
std::string list_text(const std::vector<ListedDatabase>& databases, std::optional<Molecule> molecule,
                      std::string_view outfmt);

/// Appends `outfmt` and a line end to `text`, and calls `field` in place of each % and its letter.
void expand_fields(std::string_view outfmt, std::string& text, const std::function<void(char)>& field);

}  // namespace shardblast::cli
