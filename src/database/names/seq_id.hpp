// NCBI's sequence identifiers, as makeblastdb -parse_seqids reads them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

struct SeqId {
  std::string text;       ///< in full, such as gi|123|ref|NP_000001.2|; a local one has no prefix
  std::string accession;  ///< NP_000001
  std::string versioned;  ///< NP_000001.2
  std::string gi;         ///< empty for none, like `name`
  std::string name;       ///< the last field of sp|P12345|NAME_HUMAN or gnl|mydb|id7
  bool is_local = false;

  /// With lcl| before a local one.
  [[nodiscard]] std::string labelled() const { return is_local ? "lcl|" + text : text; }
  /// What lists may call it, the most exact first.
  [[nodiscard]] std::vector<std::string_view> keys() const;
};

/// A word that is neither an accession nor a known kind of identifier is a local one. Of several that bars
/// join, a gi number and the most official count.
SeqId parse_seq_id(std::string_view word, std::optional<Molecule> molecule = std::nullopt);

/// One of the identifiers that bars join, such as gi|123 in gi|123|ref|NP_000001.2|.
struct IdPart {
  std::string_view kind;
  std::array<std::string_view, 3> fields;
};

/// None unless all are of known kinds.
std::vector<IdPart> split_ids(std::string_view word);
/// The word in a form that split_ids() takes.
std::string labelled_ids(std::string_view word, Molecule molecule);
SeqId to_seq_id(const IdPart& part);

std::string_view without_version(std::string_view accession);

/// A word of a list, in the form of SeqId::keys().
inline std::string seq_id_key(std::string_view word) { return parse_seq_id(word).versioned; }

}  // namespace shardblast
