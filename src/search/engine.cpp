#include "search/engine.hpp"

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

void Rank::for_each_slab(const std::function<void(const LoadedSlab&)>& visit) const {
  double visited = 0;
  record.seconds.load += shard.for_each_slab(backend, [&](const LoadedSlab& slab) {
    visit(slab);
    after_slab(++visited / static_cast<double>(shard.slabs()));
  });
}

}  // namespace shardblast
