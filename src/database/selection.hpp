// The part of a database that -taxids, -seqidlist and their kin leave, or alias files.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "database/index.hpp"
#include "database/names/headers.hpp"

namespace shardblast {

struct Totals {
  std::uint64_t records = 0;
  std::uint64_t letters = 0;
};

struct HeaderPlace {
  std::uint64_t ordinal;
  std::uint64_t header;
  auto operator<=>(const HeaderPlace&) const = default;
};

/// What a filter keeps of one chunk.
struct ChunkSelection {
  std::uint64_t chunk = 0;
  std::uint64_t letters = 0;
  std::vector<std::uint8_t> bits;  ///< one for each record
  /// The headers that a list of identifiers names, in records where it does not name all.
  std::vector<HeaderPlace> named;

  [[nodiscard]] std::uint64_t records() const;
};

/// Keeps the headers that are listed, or else all others.
struct HeaderRule {
  bool is_negative = false;
  std::optional<std::vector<TaxonId>> taxa;  ///< sorted; none for a list of identifiers
  std::uint64_t checksum = 0;                ///< of the list

  /// A header with several taxa is kept if one of them would be.
  [[nodiscard]] bool keeps_taxa_of(const Header& header) const;
};

class Selection {
 public:
  /// All of a database of this size.
  explicit Selection(std::uint64_t records = 0, std::uint64_t letters = 0)
      : records_(records), letters_(letters) {}
  explicit Selection(const Index& index) : Selection(index.records(), index.letters()) {}
  /// From what the rule keeps of every chunk.
  Selection(const Index& index, HeaderRule rule, std::span<const ChunkSelection> chunks);

  /// Those that are not 0 take the place of its own.
  void state(const Totals& totals);

  [[nodiscard]] bool contains(std::uint64_t ordinal) const { return !rule_ || kept_[ordinal]; }
  /// A record is kept for any of its headers, and reported under those. This drops the others.
  void drop_hidden(std::uint64_t ordinal, std::vector<Header>& headers) const;
  /// None for a whole database.
  [[nodiscard]] std::optional<std::uint64_t> checksum() const;
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// The size for statistics, which need one above 0: an empty selection has the whole database's.
  [[nodiscard]] std::uint64_t records() const { return records_; }
  [[nodiscard]] std::uint64_t letters() const { return letters_; }

 private:
  std::optional<HeaderRule> rule_;
  std::vector<bool> kept_;
  std::vector<HeaderPlace> named_;
  std::uint64_t records_ = 0;
  std::uint64_t letters_ = 0;
  bool is_empty_ = false;
};

}  // namespace shardblast
