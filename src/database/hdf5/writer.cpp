#include "database/hdf5/writer.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "database/hdf5/build_lock.hpp"
#include "database/hdf5/chunk_builder.hpp"
#include "database/hdf5/data_file.hpp"
#include "support/fail.hpp"
#include "support/host_memory.hpp"
#include "support/leftovers.hpp"
#include "support/pending_file.hpp"
#include "support/pipeline.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

/// Adds chunks to an index, and writes them to data files that get their names only at the end.
class DataFileWriter {
 public:
  DataFileWriter(const BuildOptions& options, const StoredName& name, StoredIndex& index)
      : options_(options), name_(name), index_(index) {
    open();
  }

  void write(const ChunkData& chunk) {
    if (bytes_ >= options_.file_bytes) {
      close();
      open();
    }
    for (const ChunkArray array : arrays_of(options_.molecule, chunk.entry.features)) {
      const auto number = static_cast<std::size_t>(array);
      file_.value().write(array_path(index_.chunks.size(), array), chunk.bytes(array),
                          kChunkArrays[number].width);
      file_.value().write(checksums_path(index_.chunks.size(), array),
                          std::as_bytes(std::span(chunk.checksums[number])), sizeof(std::uint64_t));
      places_.push_back(find_array(file_.value(), index_.chunks.size(), array));
      bytes_ += chunk.bytes(array).size();
    }
    index_.add(chunk.entry);
  }

  void publish() {
    close();
    for (std::size_t at = 0; at < ids_.size(); ++at) pending_[at].publish(data_file_path(name_, ids_[at]));
  }

 private:
  void open() {
    pending_.emplace_back(index_path(name_));
    file_.emplace(Hdf5File::create(pending_.back().path(), "the database " + options_.database.string()));
    first_chunk_ = index_.chunks.size();
    bytes_ = 0;
  }

  void close() {
    const auto chunks = std::span(index_.chunks).subspan(first_chunk_);
    std::vector<std::uint64_t> content{first_chunk_};
    for (const Chunk& chunk : chunks) content.push_back(chunk.checksum);
    ids_.push_back(checksum_of(content));
    index_.chunk_files.resize(index_.chunks.size(), ids_.back());
    write_places(file_.value(), std::exchange(places_, {}));
    write_version(file_.value(), chunks);
    file_.value().set_number("volume", ids_.back());
    file_.value().close();
  }

  const BuildOptions& options_;
  const StoredName& name_;
  StoredIndex& index_;
  std::deque<PendingFile> pending_;
  std::vector<std::uint64_t> ids_;
  std::optional<Hdf5File> file_;
  std::vector<ArrayPlace> places_;
  std::size_t first_chunk_ = 0;
  std::uint64_t bytes_ = 0;
};

/// Removes what killed or failed builds have left, and the data files that a new index has replaced.
void remove_unlisted_files(const StoredName& name) {
  std::error_code ignored;  // a stray file wastes space and does no other harm
  std::vector<fs::path> listed;
  try {
    if (fs::exists(index_path(name), ignored) || ignored) listed = stored_files(name, read_index(name));
  } catch (const Error&) {
    return;  // the index does not say which files are its own
  }
  std::ranges::sort(listed);
  for (const fs::path& file : files_named_for(name)) {
    if (!std::ranges::binary_search(listed, file)) fs::remove(file, ignored);
  }
}

/// Chunks are cut the same with any memory; less of it only lets fewer be worked on at once.
std::size_t chunks_in_flight(const BuildOptions& options) {
  const std::uint64_t letters = options.chunk_letters.value_or(kFullChunkLetters);
  const std::uint64_t per_chunk =
      letters + letters / 2 + std::min(kMostTitleBytes + 32 * kMostChunkRecords, 64 * letters);
  const std::uint64_t needed = per_chunk + (std::uint64_t{32} << 20) + options.held_bytes;
  const std::uint64_t memory = options.host_memory.value_or(host_memory_limit());
  if (memory < needed) {
    fail(Fault::kMemory, "makedb needs -host_memory {}M or more, or a smaller -chunk_letters",
         divide_up<std::uint64_t>(needed, 1 << 20));
  }
  return std::min<std::uint64_t>(6, 1 + (memory - needed) / per_chunk);
}

StoredIndex starting_index(const BuildOptions& options, const StoredName& name) {
  StoredIndex index;
  index.molecule = options.molecule;
  index.source_stamps = options.source_stamps;
  if (options.append) {
    if (!find_stored(options.database, options.molecule) &&
        find_stored(options.database, other_than(options.molecule)))
      fail(Fault::kInput, "cannot append to {}: it has the other -dbtype", options.database.string());
    index = read_index(name);
  }
  if (!options.title.empty()) index.title = options.title;
  index.created = time_now();
  return index;
}

}  // namespace

StoredIndex build_database(const BuildOptions& options) {
  if (!options.database.has_filename()) {
    fail(Fault::kInput, "-out must be a name for the database, not the folder {}", options.database.string());
  }
  const std::size_t in_flight = chunks_in_flight(options);
  const BuildLock lock(options.database, options.notify);
  const StoredName name = name_to_write(options.database, options.molecule);
  StoredIndex index = starting_index(options, name);
  remove_unlisted_files(name);
  const std::uint64_t appended_to = index.checksum();
  ChunkBuilder builder(options, index);
  DataFileWriter writer(options, name, index);

  run_pipeline(
      in_flight, [&] { return builder.next(); }, [&](ChunkData& chunk) { chunk.seal(options); },
      [&](const ChunkData& chunk) { writer.write(chunk); });
  index.longest = std::max(index.longest, builder.longest());
  // Some file systems keep their locks within one host.
  if (options.append && read_index(name).checksum() != appended_to) {
    fail(Fault::kDatabase, "{} was changed by another makedb meanwhile; append again",
         options.database.string());
  }

  const Uninterrupted until_named;
  try {
    writer.publish();
    write_index(name, index);
  } catch (const Error&) {
    remove_unlisted_files(name);
    throw;
  }
  remove_unlisted_files(name);
  return index;
}

}  // namespace shardblast
