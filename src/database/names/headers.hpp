// A record's headers. In nr, identical sequences share a record, and Ctrl-A joins their headers in its title.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "database/description.hpp"

namespace shardblast {

class Database;

struct Header {
  std::string_view word;  ///< the first
  std::string_view rest;
  TaxonId taxon = 0;
  std::span<const LeafTaxon> leaves;
};

/// At least one. They point into the title, and into the leaves of the description.
std::vector<Header> split_headers(std::string_view title, const Description& taxa = {});

/// Their taxa and leaves, sorted; 0 only if there is no other.
std::vector<TaxonId> all_taxa(std::span<const Header> headers);

struct RecordHeaders {
  std::uint64_t ordinal;
  std::uint64_t first_letter;
  std::uint64_t length;
  std::string_view title;
  std::span<const Header> headers;
};

/// Visits a chunk's records in order, and holds only a few thousand at once.
void for_each_record(const Database& database, std::size_t chunk, DescriptionParts parts,
                     const std::function<void(const RecordHeaders&)>& visit);

}  // namespace shardblast
