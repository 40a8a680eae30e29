#include "database/hdf5/writer.hpp"

#include <fmt/chrono.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <ctime>
#include <deque>

#include "database/hdf5/chunk_builder.hpp"
#include "support/fail.hpp"
#include "support/host_memory.hpp"
#include "support/pending_file.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

/// Adds chunks to an index, and writes them to volumes that get their names only at the end.
class VolumeWriter {
 public:
  VolumeWriter(const BuildOptions& options, Index& index) : options_(options), index_(index) { open(); }

  void write(const ChunkData& chunk) {
    if (bytes_ >= options_.volume_bytes) {
      close();
      open();
    }
    for (const ChunkArray array : arrays_of(options_.molecule, chunk.entry.features)) {
      const auto number = static_cast<std::size_t>(array);
      file_.value().write(array_path(index_.chunks.size(), array), chunk.bytes(array),
                          kChunkArrays[number].width);
      file_.value().write(checksums_path(index_.chunks.size(), array),
                          std::as_bytes(std::span(chunk.checksums[number])), sizeof(std::uint64_t));
      bytes_ += chunk.bytes(array).size();
    }
    index_.add(chunk.entry);
  }

  void publish() {
    close();
    for (std::size_t at = 0; at < ids_.size(); ++at)
      pending_[at].publish(volume_path(options_.database, ids_[at]));
  }

 private:
  void open() {
    pending_.emplace_back(options_.database);
    file_.emplace(Hdf5File::create(pending_.back().path(), "the database " + options_.database.string()));
    first_chunk_ = index_.chunks.size();
    bytes_ = 0;
  }

  void close() {
    const auto chunks = std::span(index_.chunks).subspan(first_chunk_);
    std::vector<std::uint64_t> content{first_chunk_};
    for (const Chunk& chunk : chunks) content.push_back(chunk.checksum);
    ids_.push_back(checksum_of(content));
    for (Chunk& chunk : chunks) chunk.volume = ids_.back();
    write_version(file_.value());
    file_.value().set_number("volume", ids_.back());
    file_.value().close();
  }

  const BuildOptions& options_;
  Index& index_;
  std::deque<PendingFile> pending_;
  std::vector<std::uint64_t> ids_;
  std::optional<Hdf5File> file_;
  std::size_t first_chunk_ = 0;
  std::uint64_t bytes_ = 0;
};

std::vector<std::uint64_t> present_volumes(const fs::path& database) {
  try {
    return read_index(database).volumes();
  } catch (const Error&) {
    return {};  // there is no database, or one so damaged that it does not say which files are its own
  }
}

void remove_volumes(const fs::path& database, const std::vector<std::uint64_t>& ids,
                    const std::vector<std::uint64_t>& kept) {
  for (const std::uint64_t id : ids) {
    std::error_code ignored;  // a stray volume wastes space and does no other harm
    if (std::ranges::count(kept, id) == 0) fs::remove(volume_path(database, id), ignored);
  }
}

/// Chunks are cut the same with any memory; less of it only lets fewer be worked on at once.
std::size_t chunks_in_flight(const BuildOptions& options) {
  const std::uint64_t letters = options.chunk_letters.value_or(kFullChunkLetters);
  const std::uint64_t per_chunk =
      letters + letters / 2 + std::min(kMostTitleBytes + 32 * kMostChunkRecords, 64 * letters);
  const std::uint64_t needed = per_chunk + (std::uint64_t{32} << 20);
  const std::uint64_t memory = options.host_memory.value_or(host_memory_limit());
  if (memory < needed) {
    fail(Fault::kMemory, "makedb needs -host_memory {}M or more, or a smaller -chunk_letters",
         divide_up<std::uint64_t>(needed, 1 << 20));
  }
  return std::min<std::uint64_t>(6, 1 + (memory - needed) / per_chunk);
}

Index starting_index(const BuildOptions& options) {
  Index index = options.append ? read_index(options.database) : Index{.molecule = options.molecule};
  if (index.molecule != options.molecule)
    fail(Fault::kInput, "cannot append to {}: it has the other -dbtype", options.database.string());
  if (!options.title.empty()) index.title = options.title;
  index.created = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return index;
}

}  // namespace

Index build_database(const BuildOptions& options) {
  if (!options.database.has_filename()) {
    fail(Fault::kInput, "-out must be a name for the database, not the folder {}", options.database.string());
  }
  Index index = starting_index(options);
  const std::uint64_t appended_to = index.checksum();
  ChunkBuilder builder(options, index);
  VolumeWriter writer(options, index);

  using Data = std::unique_ptr<ChunkData>;
  const auto read = [&](tbb::flow_control& flow) {
    Data chunk = builder.next();
    if (!chunk) flow.stop();
    return chunk;
  };
  const auto seal = [&](Data chunk) {
    chunk->seal(options.molecule);
    return chunk;
  };
  const auto write = [&](const Data& chunk) { writer.write(*chunk); };
  tbb::parallel_pipeline(chunks_in_flight(options),
                         tbb::make_filter<void, Data>(tbb::filter_mode::serial_in_order, read) &
                             tbb::make_filter<Data, Data>(tbb::filter_mode::parallel, seal) &
                             tbb::make_filter<Data, void>(tbb::filter_mode::serial_in_order, write));
  options.check_input();
  index.longest = std::max(index.longest, builder.longest());
  if (options.append && read_index(options.database).checksum() != appended_to) {
    fail(Fault::kDatabase, "{} was changed by another makedb meanwhile; append again",
         options.database.string());
  }

  const std::vector<std::uint64_t> replaced = present_volumes(options.database);
  try {
    writer.publish();
    write_index(options.database, index);
  } catch (const Error&) {
    remove_volumes(options.database, index.volumes(), present_volumes(options.database));
    throw;
  }
  remove_volumes(options.database, replaced, index.volumes());
  return index;
}

}  // namespace shardblast
