#include "database/hdf5/index.hpp"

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

constexpr std::array<Column, 5> kColumns{{{"chunk_volumes", &Chunk::volume},
                                          {"chunk_records", &Chunk::records},
                                          {"chunk_letters", &Chunk::letters},
                                          {"chunk_checksums", &Chunk::checksum},
                                          {"chunk_features", &Chunk::features, true}}};

}  // namespace

void Index::add(Chunk chunk) {
  chunk.first_record = records();
  chunk.first_letter = letters();
  chunks.push_back(chunk);
}

std::uint64_t Index::records() const {
  return chunks.empty() ? 0 : chunks.back().first_record + chunks.back().records;
}

std::uint64_t Index::letters() const {
  return chunks.empty() ? 0 : chunks.back().first_letter + chunks.back().letters;
}

std::vector<std::uint64_t> Index::volumes() const {
  std::vector<std::uint64_t> ids;
  for (const Chunk& chunk : chunks) {
    if (ids.empty() || ids.back() != chunk.volume) ids.push_back(chunk.volume);
  }
  return ids;
}

bool Index::has(std::uint64_t feature) const {
  return std::ranges::any_of(chunks, [&](const Chunk& chunk) { return (chunk.features & feature) != 0; });
}

std::uint64_t Index::checksum() const {
  std::vector<std::uint64_t> values;
  for (const Chunk& chunk : chunks) {
    values.insert(values.end(), {chunk.records, chunk.letters, chunk.checksum});
    if (chunk.features != 0) values.push_back(chunk.features);
  }
  return checksum_of(values);
}

Index read_index(const std::filesystem::path& database) {
  const std::filesystem::path path = index_path(database);
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    fail(Fault::kDatabase, "there is no database {}: {} does not exist; make one with 'shardblast makedb'",
         database.string(), path.string());
  }
  const Hdf5File file = open_database_file(path);
  Index index{.molecule = file.text("dbtype") == "prot" ? Molecule::kProtein : Molecule::kNucleotide,
              .title = file.text("title"),
              .created = file.text("created"),
              .longest = file.number("longest"),
              .chunks = {}};
  std::vector<Chunk> chunks;
  for (const Column& column : kColumns) {
    if (column.is_optional && !file.has(column.dataset)) continue;
    const std::vector<std::uint64_t> values = file.numbers(column.dataset);
    chunks.resize(std::max(chunks.size(), values.size()));
    for (std::size_t at = 0; at < values.size(); ++at) chunks[at].*column.member = values[at];
  }
  for (const Chunk& chunk : chunks) index.add(chunk);
  if (index.checksum() != file.number("checksum")) {
    fail(Fault::kDatabase, "{} is damaged: its table of chunks fails its checksum", path.string());
  }
  return index;
}

void write_index(const std::filesystem::path& database, const Index& index) {
  const std::filesystem::path path = index_path(database);
  PendingFile pending(path);
  Hdf5File file = Hdf5File::create(pending.path(), path.string());
  write_version(file);
  file.set_text("dbtype", index.molecule == Molecule::kProtein ? "prot" : "nucl");
  file.set_text("title", index.title);
  file.set_text("created", index.created);
  file.set_number("longest", index.longest);
  file.set_number("checksum", index.checksum());
  for (const Column& column : kColumns) {
    std::vector<std::uint64_t> values;
    values.reserve(index.chunks.size());
    for (const Chunk& chunk : index.chunks) values.push_back(chunk.*column.member);
    file.write(column.dataset, std::as_bytes(std::span(values)), sizeof(std::uint64_t));
  }
  file.close();
  pending.publish(path);
}

}  // namespace shardblast
