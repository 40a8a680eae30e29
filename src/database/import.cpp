#include "database/import.hpp"

#include "database/blast/staleness.hpp"
#include "database/database.hpp"
#include "support/fail.hpp"

namespace shardblast {

StoredIndex import_database(const std::string& source, std::optional<Molecule> molecule,
                            BuildOptions options) {
  const Database database(source, molecule, options.notify, {.formats = Formats::kOnlyBlast});
  const Index& index = database.index();
  require_molecule(source, index.molecule, molecule);
  if (database.is_restricted() && database.count_members().records == 0)
    fail(Fault::kDatabase, "{} leaves no sequences", source);
  if (!database.mask_algorithms().empty())
    options.notify(fmt::format(
        "warning: the copy lacks the masks of {}, so -db_soft_mask and -db_hard_mask need the original",
        source));
  options.source = &database;
  options.molecule = index.molecule;
  options.parse_seqids = index.has(kParsedSeqIds);
  if (options.title.empty()) options.title = index.title;
  std::vector<std::filesystem::path> names = database.given_names();
  names.insert(names.end(), database.names().begin(), database.names().end());
  options.source_stamps = blast::stamp_source(names, index.molecule, options.database);
  return build_database(options);
}

}  // namespace shardblast
