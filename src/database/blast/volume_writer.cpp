#include "database/blast/volume_writer.hpp"

#include <algorithm>

#include "database/blast/bytes.hpp"
#include "database/names/headers.hpp"
#include "database/names/seq_id.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

/// What version 4 files an identifier under, but for their case.
std::vector<std::string> isam_keys(const IdPart& part) {
  const SeqId id = to_seq_id(part);
  const auto& [first, second, third] = part.fields;
  if (part.kind == "lcl") return {id.labelled(), id.text};
  if (part.kind == "pdb") {
    const std::string_view chain = second.empty() ? " " : second;
    return {std::string(first), fmt::format("{} {}", first, chain), fmt::format("{}|{}", first, chain),
            fmt::format("pdb|{}|{}", first, chain)};
  }
  if (part.kind == "gnl") return {id.text, id.name};
  if (part.kind == "pat" || second.empty() == first.empty() || !id.text.starts_with(part.kind))
    return {id.text, id.accession, id.versioned, id.name};
  return {id.accession, id.versioned, id.name,
          part.kind.starts_with("bb") || part.kind == "gim" ? id.text : ""};
}

}  // namespace

VolumeWriter::VolumeWriter(const WriteOptions& options, NewFiles& files, std::uint32_t number,
                           const std::string& date)
    : options_(options),
      files_(files),
      header_{.version = options.blastdb_version,
              .volume = number,
              .lookup_file = files.name().file("db").filename(),
              .title = options.title,
              .date = date},
      headers_(files.open(number, "hr")),
      sequences_(files.open(number, "sq")) {
  sequences_.write({"\0", 1});
  if (options.mask_data.empty()) return;
  for (const std::string_view kind : {"ab", "ac"}) masks_.push_back(files.open(number, kind));
}

void VolumeWriter::add_keys(const Deflines& deflines) {
  std::optional<std::uint64_t> first_gi;
  for (const Header& header :
       deflines.has_own_ids ? split_headers(deflines.description.title) : std::vector<Header>()) {
    const std::string ids = labelled_ids(header.word, options_.name.molecule);
    for (const IdPart& part : split_ids(ids)) {
      if (part.kind == "gi") {
        const std::uint64_t gi = to_number<std::uint64_t>(part.fields[0]).value_or(0);
        gis_.add(gi, header_.records);
        largest_gi_ = std::max(largest_gi_, gi);
        first_gi = first_gi.value_or(gi);
      } else if (header_.version == 4) {
        for (const std::string& key : isam_keys(part)) ids_.add(lower_case(key), header_.records);
      }
    }
  }
  append_big_endian(first_gis_, first_gi.value_or(UINT32_MAX));
}

bool VolumeWriter::add(const StoredRecord& record) {
  const std::string deflines = write_deflines(record.deflines, options_.name.molecule, header_.records);
  const std::uint64_t largest =
      std::max({headers_.size() + deflines.size(),
                sequences_.size() + record.sequence.size() + record.ambiguities.size(),
                masks_.empty() ? 0 : masks_.front().size()});
  if (largest > options_.max_file_sz && header_.records > 0) return false;
  if (largest > kLargestFile)
    fail(Fault::kInput,
         "a sequence has too many ambiguity codes for BLAST+'s format; use 'shardblast makedb'");
  append_big_endian(offsets_[0], headers_.size());
  append_big_endian(offsets_[1], sequences_.size());
  headers_.write(deflines);
  sequences_.write(record.sequence);
  append_big_endian(offsets_[2], sequences_.size());
  sequences_.write(record.ambiguities);
  for (std::size_t at = 0; at < masks_.size(); ++at) masks_[at].write(mask_bytes(record.masks, at == 1));
  if (!masks_.empty()) mask_ends_.push_back(static_cast<std::uint32_t>(masks_.front().size()));
  if (options_.parse_seqids || options_.hash_index) add_keys(record.deflines);
  if (options_.hash_index) hashes_.add(std::to_string(record.hash), header_.records);
  ++header_.records;
  header_.letters += record.length;
  header_.longest = std::max(header_.longest, record.length);
  return true;
}

void VolumeWriter::write_isam(char letter, SortedPairs& pairs, bool are_numbers) {
  if (pairs.size() == 0) return;
  BufferedFile data = files_.open(header_.volume, std::string{letter, 'd'});
  files_.write(header_.volume, std::string{letter, 'i'},
               are_numbers ? write_numbers(pairs, largest_gi_ > INT32_MAX, data) : write_lines(pairs, data));
  data.close();
}

void VolumeWriter::finish() {
  append_big_endian(offsets_[0], headers_.size());
  append_big_endian(offsets_[1], sequences_.size());
  append_big_endian(offsets_[2], sequences_.size());
  if (options_.name.molecule == Molecule::kProtein) offsets_[2].clear();
  files_.write(
      header_.volume, "in",
      fmt::format("{}{}{}{}", header_.bytes(options_.name.molecule), offsets_[0], offsets_[1], offsets_[2]));
  headers_.close();
  sequences_.close();
  write_isam('n', gis_, true);
  write_isam('h', hashes_, false);
  write_isam('s', ids_, false);
  if (!first_gis_.empty()) {
    std::string start;
    for (const std::uint64_t number :
         std::initializer_list<std::uint64_t>{1, 0, 4, header_.records, 0, 0, 0, 0})
      append_big_endian(start, number);
    files_.write(header_.volume, "og", start + first_gis_);
  }
  if (masks_.empty()) return;
  for (BufferedFile& file : masks_) file.close();
  std::vector<MaskAlgorithm> algorithms(options_.mask_data.size());
  std::ranges::transform(options_.mask_data, algorithms.begin(), &MaskData::algorithm);
  files_.write(header_.volume, "aa", mask_index_bytes(algorithms, mask_ends_, header_.date));
}

}  // namespace shardblast::blast
