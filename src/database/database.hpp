#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "database/hdf5/format.hpp"
#include "database/hdf5/index.hpp"
#include "database/selection.hpp"
#include "kernels/alphabet.hpp"
#include "support/file.hpp"

namespace shardblast {

/// Where a record's letters lie among all of the database's.
struct RecordSpan {
  std::uint64_t first_letter;
  std::uint64_t length;
};

/// An open database, or several as one. Every byte that it returns has passed a checksum. Safe from many
/// threads.
class Database {
 public:
  /// Takes what -db does; see find_databases().
  explicit Database(const std::filesystem::path& names);

  [[nodiscard]] const Index& index() const { return index_; }
  /// Where each database was found.
  [[nodiscard]] const std::vector<std::filesystem::path>& names() const { return names_; }
  /// Each database's index, and then its volumes.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  [[nodiscard]] const std::filesystem::path& file_of(std::size_t chunk) const {
    return origins_.at(chunk).volume->path;
  }

  /// The records that a search may report, and whose size its statistics use. At first, all.
  [[nodiscard]] const Selection& selection() const { return selection_; }
  /// Not while another thread uses the database.
  void select(Selection selection) { selection_ = std::move(selection); }

  /// Bytes of one of a chunk's arrays. Record bounds are read whole, and count the letters of all databases.
  void read(std::size_t chunk, ChunkArray array, std::uint64_t offset, std::span<std::byte> bytes) const;
  void read_stored(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                   std::span<std::byte> bytes) const;
  [[nodiscard]] std::uint64_t array_bytes(std::size_t chunk, ChunkArray array) const;

  template <class T>
  [[nodiscard]] std::vector<T> read_all(std::size_t chunk, ChunkArray array) const {
    std::vector<T> values(array_bytes(chunk, array) / sizeof(T));
    read(chunk, array, 0, std::as_writable_bytes(std::span(values)));
    return values;
  }

  [[nodiscard]] RecordSpan span_of(std::uint64_t ordinal) const;

  [[nodiscard]] std::string title(std::uint64_t ordinal) const;
  /// One for each of the title's headers, or none.
  [[nodiscard]] std::vector<TaxonId> taxa(std::uint64_t ordinal) const;
  [[nodiscard]] bool has_parsed_seqids(std::uint64_t ordinal) const;

 private:
  struct Volume {
    std::filesystem::path path;
    Hdf5File hdf5;
    File file;
  };
  /// A chunk's place in its own database.
  struct Origin {
    const Volume* volume;
    std::size_t chunk;
    std::uint64_t letters_before;  ///< of the databases before that one
  };
  /// Looked up on first use: a rank touches only its own shard.
  struct Location {
    std::atomic<const Volume*> volume = nullptr;
    Hdf5File::Extent data;
    Hdf5File::Extent checksums;
  };

  void add(const std::filesystem::path& name, const Index& own);
  const Location& locate(std::size_t chunk, ChunkArray array) const;
  void read_blocks(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                   std::span<std::byte> bytes) const;
  [[nodiscard]] std::size_t chunk_of_record(std::uint64_t ordinal) const;
  [[nodiscard]] std::array<std::uint64_t, 2> bounds(std::uint64_t ordinal, ChunkArray array) const;

  std::vector<std::filesystem::path> names_;
  Index index_;
  Selection selection_;
  std::vector<std::filesystem::path> files_;
  std::deque<Volume> volumes_;
  std::vector<Origin> origins_;
  mutable std::vector<std::array<Location, kChunkArrays.size()>> locations_;
  mutable std::mutex locating_;
};

}  // namespace shardblast
