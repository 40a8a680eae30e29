#include "database/hdf5/data_file.hpp"

#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr const char* kPlaces = "places";
/// About a billion letters. A rank looks up only the chunks of its own shard in such a file.
constexpr std::size_t kChunksOfALargeFile = 256;

using Arrays = std::vector<std::pair<std::size_t, ChunkArray>>;

/// None if the file lacks the list, or if h5repack has moved the arrays since.
std::vector<ArrayPlace> listed_places(const Hdf5File& file, const std::filesystem::path& path,
                                      const Arrays& arrays) {
  if (!file.has(kPlaces)) return {};
  std::vector<std::uint64_t> numbers = file.numbers(kPlaces);
  if (numbers.empty() ||
      numbers.back() != checksum(std::as_bytes(std::span(numbers).first(numbers.size() - 1))))
    fail(Fault::kDatabase, "{} is damaged: {} fails its checksum", path.string(), kPlaces);
  if (numbers.size() != 4 * arrays.size() + 1) return {};
  std::vector<ArrayPlace> places;
  for (std::size_t at = 0; at + 1 < numbers.size(); at += 4)
    places.push_back({{numbers[at], numbers[at + 1]}, {numbers[at + 2], numbers[at + 3]}});
  const ArrayPlace last = find_array(file, arrays.back().first, arrays.back().second);
  const ArrayPlace first = find_array(file, arrays.front().first, arrays.front().second);
  if (last.data.offset != places.back().data.offset ||
      first.checksums.offset != places.front().checksums.offset)
    return {};
  return places;
}

}  // namespace

ArrayPlace find_array(const Hdf5File& file, std::size_t chunk, ChunkArray array) {
  return {file.extent(array_path(chunk, array)), file.extent(checksums_path(chunk, array))};
}

void write_places(Hdf5File& file, std::span<const ArrayPlace> places) {
  std::vector<std::uint64_t> numbers;
  for (const auto& [data, sums] : places)
    numbers.insert(numbers.end(), {data.offset, data.bytes, sums.offset, sums.bytes});
  numbers.push_back(checksum_of(numbers));
  file.write(kPlaces, std::as_bytes(std::span(numbers)), sizeof(std::uint64_t));
}

DataFile::DataFile(std::filesystem::path path, const StoredIndex& index, std::size_t first_chunk,
                   std::size_t end_chunk)
    : path_(std::move(path)),
      index_(index),
      first_chunk_(first_chunk),
      places_(end_chunk - first_chunk),
      hdf5_(open_database_file(path_)),
      file_(path_) {
  if (hdf5_->number("volume") != index.chunk_files.at(first_chunk))
    fail(Fault::kDatabase, "{} belongs to another database", path_.string());
  Arrays arrays;
  for (std::size_t chunk = first_chunk; chunk < end_chunk; ++chunk) {
    for (const ChunkArray array : arrays_of(index.molecule, index.chunks[chunk].features))
      arrays.emplace_back(chunk, array);
  }
  const std::vector<ArrayPlace> listed = listed_places(*hdf5_, path_, arrays);
  if (listed.empty() && places_.size() >= kChunksOfALargeFile) return;
  for (std::size_t chunk = first_chunk, at = 0; chunk < end_chunk; ++chunk) {
    places_[chunk - first_chunk].get([&] {
      Places own;
      for (; at < arrays.size() && arrays[at].first == chunk; ++at)
        own.at(static_cast<std::size_t>(arrays[at].second)) =
            listed.empty() ? find_array(*hdf5_, chunk, arrays[at].second) : listed[at];
      return own;
    });
  }
  hdf5_.reset();
}

const ArrayPlace& DataFile::place(std::size_t chunk, ChunkArray array) const {
  const auto find = [&] {
    Places own;
    for (const ChunkArray each : arrays_of(index_.molecule, index_.chunks[chunk].features))
      own.at(static_cast<std::size_t>(each)) = find_array(hdf5_.value(), chunk, each);
    return own;
  };
  return places_.at(chunk - first_chunk_).get(find).at(static_cast<std::size_t>(array));
}

}  // namespace shardblast
