#include "database/hdf5/stored_index.hpp"

#include <algorithm>
#include <array>

#include "database/hdf5/format.hpp"
#include "support/fail.hpp"
#include "support/pending_file.hpp"

namespace shardblast {
namespace {

struct Column {
  const char* dataset;
  std::uint64_t Chunk::* member;
  bool is_optional = false;
};

constexpr std::array<Column, 4> kColumns{{{"chunk_records", &Chunk::records},
                                          {"chunk_letters", &Chunk::letters},
                                          {"chunk_checksums", &Chunk::checksum},
                                          {"chunk_features", &Chunk::features, true}}};

}  // namespace

StoredIndex read_index(const StoredName& name) {
  const std::filesystem::path path = index_path(name);
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    fail(Fault::kDatabase, "there is no database {}: {} does not exist; make one with 'shardblast makedb'",
         name.name.string(), path.string());
  }
  const Hdf5File file = open_database_file(path);
  StoredIndex index;
  index.molecule = file.text("dbtype") == "prot" ? Molecule::kProtein : Molecule::kNucleotide;
  index.title = file.text("title");
  index.created = file.text("created");
  index.longest = file.number("longest");
  index.format_version = file.number("shardblast_format");
  if (file.has_attribute("source")) index.source_stamps = file.text("source");
  index.chunk_files = file.numbers("chunk_volumes");
  std::vector<Chunk> chunks(index.chunk_files.size());
  for (const Column& column : kColumns) {
    if (column.is_optional && !file.has(column.dataset)) continue;
    const std::vector<std::uint64_t> values = file.numbers(column.dataset);
    for (std::size_t at = 0; at < std::min(values.size(), chunks.size()); ++at)
      chunks[at].*column.member = values[at];
  }
  for (const Chunk& chunk : chunks) index.add(chunk);
  if (index.checksum() != file.number("checksum")) {
    fail(Fault::kDatabase, "{} is damaged: its table of chunks fails its checksum", path.string());
  }
  return index;
}

void write_index(const StoredName& name, const StoredIndex& index) {
  const std::filesystem::path path = index_path(name);
  const PendingFile pending(path);
  Hdf5File file = Hdf5File::create(pending.path(), path.string());
  write_version(file, index.chunks);
  file.set_text("dbtype", dbtype_of(index.molecule));
  file.set_text("title", index.title);
  file.set_text("created", index.created);
  file.set_number("longest", index.longest);
  file.set_number("checksum", index.checksum());
  if (!index.source_stamps.empty()) file.set_text("source", index.source_stamps);
  file.write("chunk_volumes", std::as_bytes(std::span(index.chunk_files)), sizeof(std::uint64_t));
  for (const Column& column : kColumns) {
    std::vector<std::uint64_t> values;
    values.reserve(index.chunks.size());
    for (const Chunk& chunk : index.chunks) values.push_back(chunk.*column.member);
    file.write(column.dataset, std::as_bytes(std::span(values)), sizeof(std::uint64_t));
  }
  file.close();
  pending.publish(path);
}

std::vector<std::filesystem::path> stored_files(const StoredName& name, const StoredIndex& index) {
  std::vector<std::filesystem::path> files{index_path(name)};
  for (std::size_t chunk = 0; chunk < index.chunk_files.size(); ++chunk) {
    if (chunk == 0 || index.chunk_files[chunk] != index.chunk_files[chunk - 1])
      files.push_back(data_file_path(name, index.chunk_files[chunk]));
  }
  return files;
}

}  // namespace shardblast
