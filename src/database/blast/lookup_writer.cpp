#include "database/blast/lookup_writer.hpp"

#include <algorithm>
#include <utility>

#include "database/blast/bytes.hpp"
#include "database/blast/lmdb_file.hpp"
#include "database/names/headers.hpp"
#include "database/names/seq_id.hpp"
#include "support/sort_unique.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

using enum LmdbFile::Table;

/// LMDB's pages may be half empty, and it copies those that it changes.
constexpr std::uint64_t kBytesPerEntry = 128;

template <class T>
std::string bytes_of(std::uint64_t number) {
  std::string bytes;
  append_little_endian(bytes, static_cast<T>(number));
  return bytes;
}

}  // namespace

LookupWriter::Lists::Lists(NewFiles& files, std::string_view kind, std::uint64_t unit)
    : ends_(files.open(std::nullopt, kind)),
      lists_(File::nameless(absolute(files.name().path).parent_path(), files.name().file(kind))),
      unit_(unit) {
  ends_.write(bytes_of<std::uint64_t>(0));
}

void LookupWriter::Lists::add(std::string_view list) {
  lists_.write(list);
  ends_.write(bytes_of<std::uint64_t>(lists_.size() / unit_));
}

void LookupWriter::Lists::finish(std::uint64_t records) {
  lists_.flush().read_in_pieces(lists_.size(), [&](std::string_view piece) { ends_.write(piece); });
  ends_.flush().write_at(0, std::as_bytes(std::span(&records, 1)));
  ends_.close();
}

LookupWriter::LookupWriter(NewFiles& files, bool has_own_ids)
    : files_(files), taxa_(files, "ot", sizeof(TaxonId)) {
  if (has_own_ids) ids_.emplace(files, "os", 1);
}

void LookupWriter::add(const Deflines& deflines) {
  constexpr std::size_t kLongLength = 0xff;
  if (records_ == INT32_MAX)
    fail(Fault::kInput, "BLAST+'s format holds at most {} sequences; use 'shardblast makedb'", INT32_MAX);
  const std::vector<Header> headers = split_headers(deflines.description.title, deflines.description);
  std::string list;
  for (const TaxonId taxon : all_taxa(headers)) {
    append_little_endian(list, taxon);
    records_by_taxon_.add(taxon, records_);
  }
  taxa_.add(list);
  list.clear();
  for (const Header& header : std::span(headers).first(ids_ ? headers.size() : 0)) {
    const std::string ids = labelled_ids(header.word, files_.name().molecule);
    for (const IdPart& part : split_ids(ids)) {
      if (part.kind == "gi") continue;
      const SeqId id = to_seq_id(part);
      std::vector keys{id.versioned, upper_case(id.versioned), id.accession, id.name,
                       std::string(part.kind == "pdb" ? part.fields[0] : "")};
      sort_unique(keys);
      for (const std::string& key : keys) records_by_id_.add(key, records_);
      list += static_cast<char>(std::min(id.versioned.size(), kLongLength));
      if (id.versioned.size() >= kLongLength) list += bytes_of<std::uint32_t>(id.versioned.size());
      list += id.versioned;
    }
  }
  if (ids_) ids_->add(list);
  ++records_;
}

/// Each taxon's count and records, and a table of where those start.
std::uint64_t LookupWriter::write_taxa() {
  BufferedFile lists = files_.open(std::nullopt, "to");
  LmdbFile starts(files_.add(std::nullopt, "tf"), files_.name().file("tf"),
                  kBytesPerEntry * std::min<std::uint64_t>(records_by_taxon_.size(), 1 << 24));
  std::string taxon;
  std::string records;
  std::uint64_t count = 0;
  const auto end_taxon = [&] {
    if (records.empty()) return;
    starts.put(kTaxa, bytes_of<TaxonId>(SortedPairs::number_of(taxon)),
               bytes_of<std::uint64_t>(lists.size()));
    lists.write(bytes_of<std::uint32_t>(records.size() / 4));
    lists.write(std::exchange(records, {}));
    ++count;
  };
  records_by_taxon_.for_each([&](std::string_view key, std::uint64_t record) {
    if (key != taxon) end_taxon();
    taxon = key;
    append_little_endian(records, static_cast<std::uint32_t>(record));
  });
  end_taxon();
  starts.commit();
  lists.close();
  return count;
}

std::uint64_t LookupWriter::finish(std::span<const std::uint64_t> volume_records) {
  taxa_.finish(records_);
  if (ids_) ids_->finish(records_);
  LmdbFile tables(
      files_.add(std::nullopt, "db"), files_.name().file("db"),
      kBytesPerEntry * (records_by_id_.size() + 8 * volume_records.size()) + 4 * records_by_id_.key_bytes());
  for (std::uint32_t volume = 0; volume < volume_records.size(); ++volume) {
    tables.put(kVolumeSizes, bytes_of<std::uint32_t>(volume),
               bytes_of<std::uint32_t>(volume_records[volume]));
    tables.put(kVolumeNames, bytes_of<std::uint32_t>(volume),
               files_.name_of(volume).path.filename().string());
  }
  records_by_id_.for_each([&](std::string_view key, std::uint64_t record) {
    tables.put(kIds, key, bytes_of<std::uint32_t>(record));
  });
  tables.commit();
  return write_taxa();
}

}  // namespace shardblast::blast
