// A record's headers. In nr, identical sequences share a record, and Ctrl-A joins their headers in its title.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "database/hdf5/format.hpp"

namespace shardblast {

class Database;

struct Header {
  std::string_view word;  ///< the first
  std::string_view rest;
  TaxonId taxon = 0;
};

/// At least one. They point into the title.
std::vector<Header> split_headers(std::string_view title, std::span<const TaxonId> taxa = {});

struct RecordHeaders {
  std::uint64_t ordinal;
  std::uint64_t length;
  std::span<const Header> headers;
};

enum class HeaderParts { kTaxa, kAll };

/// Visits a chunk's records in order. Titles are most of the bytes, so kTaxa leaves them empty.
void for_each_record(const Database& database, std::size_t chunk, HeaderParts parts,
                     const std::function<void(const RecordHeaders&)>& visit);

}  // namespace shardblast
