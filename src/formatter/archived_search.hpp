// What an archive says of the search as a whole. Functions throw asn::Mismatch.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/alphabet.hpp"
#include "output/asn1.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

inline const asn::Value& request_of(const asn::Value& archive) {
  return archive.at("request body queue-search");
}

/// Those that reports show.
SearchOptions archived_options(const asn::Value& archive);

/// The rest of the line of search-stats that starts so.
std::optional<std::string> archived_stat(const asn::Value& archive, std::string_view start);

struct ArchivedSequence {
  std::vector<std::string> ids;  ///< as asn::id_text() gives them
  std::string title;             ///< the whole header
  std::vector<Letter> letters;

  /// Whether its identifier is from its header, and not BLAST+'s Query_N or Subject_N.
  [[nodiscard]] bool is_parsed() const;
};

std::vector<ArchivedSequence> archived_queries(const asn::Value& archive, Molecule molecule);
/// Those of -subject; none for a database.
std::vector<ArchivedSequence> archived_subjects(const asn::Value& archive, Molecule molecule);

}  // namespace shardblast
