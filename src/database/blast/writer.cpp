#include "database/blast/writer.hpp"

#include <algorithm>

#include "database/blast/alias.hpp"
#include "database/blast/lookup_writer.hpp"
#include "database/blast/metadata.hpp"
#include "database/blast/volume_writer.hpp"
#include "database/hdf5/build_lock.hpp"
#include "database/names/seq_id.hpp"
#include "support/fail.hpp"

namespace shardblast::blast {
namespace {

/// Maskers name a sequence by its identifier, by its number in the FASTA file, or by its ordinal in a
/// database.
std::vector<std::string> mask_keys(const Deflines& deflines, Molecule molecule, std::uint64_t read,
                                   std::uint64_t stored) {
  const SeqId id = parse_seq_id(identifier(deflines.description.title), molecule);
  if (deflines.has_own_ids) return {id.versioned, id.gi, seq_id_key(id.text), id.accession};
  return {std::to_string(read), fmt::format("BL_ORD_ID:{}", stored), id.versioned};
}

class Writer {
 public:
  explicit Writer(const WriteOptions& options)
      : options_(options), files_(options.name), has_matched_(options.mask_data.size()) {
    volume_.emplace(options, files_, 0, date_);
    if (options.blastdb_version >= 5) lookups_.emplace(files_, options.parse_seqids);
  }

  /// `number` counts from 1, and counts empty records too.
  void add(StoredRecord& record, std::uint64_t number) {
    find_masks(record, number);
    if (!volume_.value().add(record)) {
      finish_volume();
      volume_.emplace(options_, files_, volume_records_.size(), date_).add(record);
    }
    if (lookups_) lookups_->add(record.deflines);
    totals_ = {totals_.records + 1, totals_.letters + record.length};
  }

  Written finish() {
    for (std::size_t at = 0; at < has_matched_.size(); ++at) {
      if (!has_matched_[at] && !options_.mask_data[at].masks.empty())
        fail(Fault::kInput,
             "file {} of -mask_data names none of the sequences; give -parse_seqids to both programs, or to "
             "neither",
             at + 1);
    }
    finish_volume();
    const std::uint64_t taxa = lookups_ ? lookups_->finish(volume_records_) : 0;
    if (volume_records_.size() > 1) {
      Alias alias{.title = options_.title};
      for (std::uint32_t volume = 0; volume < volume_records_.size(); ++volume)
        alias.dblist.push_back(files_.name_of(volume).path.filename());
      files_.write(std::nullopt, "al", alias_text(alias));
    }
    const std::vector<NewFiles::Listed> listed = files_.list();
    files_.write(std::nullopt, "js",
                 metadata_text({options_.name, options_.blastdb_version, options_.title, totals_, created_,
                                volume_records_.size(), taxa, listed}));
    return {totals_.records, files_.publish()};
  }

 private:
  void finish_volume() {
    volume_.value().finish();
    volume_records_.push_back(volume_.value().header().records);
  }

  void find_masks(StoredRecord& record, std::uint64_t number) {
    record.masks.clear();
    if (options_.mask_data.empty()) return;
    const std::vector<std::string> keys =
        mask_keys(record.deflines, options_.name.molecule, number, totals_.records);
    for (std::size_t at = 0; at < has_matched_.size(); ++at) {
      const auto& [algorithm, masks] = options_.mask_data[at];
      const auto key =
          std::ranges::find_if(keys, [&own = masks](const std::string& each) { return own.contains(each); });
      if (key == keys.end()) continue;
      has_matched_[at] = true;
      std::vector<Interval>& intervals =
          record.masks.emplace_back(RecordMasks{algorithm.id, masks.at(*key)}).intervals;
      std::ranges::sort(intervals, {}, &Interval::begin);
      if (std::ranges::max(intervals, {}, &Interval::end).end > record.length) {
        fail(Fault::kInput,
             "file {} of -mask_data masks letters past the end of '{}'; it is for other sequences", at + 1,
             identifier(record.deflines.description.title));
      }
    }
  }

  const WriteOptions& options_;
  const std::string created_ = time_now();
  const std::string date_ = blast_date(created_);
  NewFiles files_;
  std::optional<VolumeWriter> volume_;
  std::optional<LookupWriter> lookups_;
  std::vector<std::uint64_t> volume_records_;
  std::vector<bool> has_matched_;
  Totals totals_;
};

}  // namespace

Written write_database(Records& records, const WriteOptions& options) {
  if (!options.name.path.has_filename())
    fail(Fault::kInput, "-out must be a name for the database, not the folder {}",
         options.name.path.string());
  const BuildLock lock(options.name.path, options.notify);
  Writer writer(options);
  StoredRecord record{.deflines = {.has_own_ids = options.parse_seqids}};
  for (std::uint64_t number = 1; records.next(); ++number) {
    store_letters(records, options.name.molecule, options.hash_index, record);
    records.describe(record.deflines.description);
    if (record.length == 0) records.warn_of_empty(record.deflines.description, options.notify);
    if (record.length > 0) writer.add(record, number);
  }
  return writer.finish();
}

}  // namespace shardblast::blast
