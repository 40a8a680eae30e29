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
class KeySet;

struct Header {
  std::string_view word;  ///< the first
  std::string_view rest;
  TaxonId taxon = 0;
  std::span<const LeafTaxon> leaves;
};

/// At least one. They point into the title, and into the leaves of the description.
std::vector<Header> split_headers(std::string_view title, const Description& taxa = {});

Description join_headers(std::span<const Header> headers);

/// Their taxa and leaves, sorted; 0 only if there is no other.
std::vector<TaxonId> all_taxa(std::span<const Header> headers);

struct RecordHeaders {
  std::uint64_t ordinal;
  std::uint64_t first_letter;
  std::uint64_t length;
  std::string_view title;
  std::span<const Header> headers;
};

/// Visits records of one chunk in order, and holds only a few thousand at once. They count from its start.
void for_each_record(const Database& database, std::size_t chunk, std::span<const std::uint64_t> records,
                     DescriptionParts parts, const std::function<void(const RecordHeaders&)>& visit);
/// Likewise, at least those that the keys name, in any case of letters. With an index, few others are read.
void for_each_named(const Database& database, std::size_t chunk, const KeySet& keys,
                    const std::function<void(const RecordHeaders&)>& visit);
/// Likewise, all that the database's alias files leave.
void for_each_record(const Database& database, std::size_t chunk, DescriptionParts parts,
                     const std::function<void(const RecordHeaders&)>& visit);

}  // namespace shardblast
