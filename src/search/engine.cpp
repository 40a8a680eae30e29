#include "search/engine.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace shardblast {

std::unique_ptr<Engine> make_engine(const SearchOptions& options, const Database& database) {
  const bool has_proteins = database.index().molecule == Molecule::kProtein;
  if (database.index().molecule != traits_of(options.program).subjects) {
    fail(Fault::kDatabase, "{} cannot search a {} database; use {}", traits_of(options.program).name,
         has_proteins ? "protein" : "nucleotide", has_proteins ? "blastp" : "blastn");
  }
  if (options.max_target_seqs == 0) fail(Fault::kInput, "-max_target_seqs must be 1 or more");
  return has_proteins ? make_protein_engine(options, database) : make_nucleotide_engine(options, database);
}

std::size_t most_queries(std::size_t hits_per_query, const Index& database) {
  constexpr std::size_t kMostHits = std::size_t{1} << 22;
  return std::max<std::size_t>(1, kMostHits / std::min<std::uint64_t>(hits_per_query, database.records()));
}

}  // namespace shardblast
