#include "database/hdf5/verify.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "support/fail.hpp"

namespace shardblast {

void verify(const Database& database) {
  constexpr std::uint64_t kBytesAtOnce = 256 * kChecksumBlock;
  const Index& index = database.index();
  tbb::parallel_for(std::size_t{0}, index.chunks.size(), [&](std::size_t chunk) {
    std::vector<std::byte> buffer(kBytesAtOnce);
    std::vector<std::uint64_t> sums;
    for (const ChunkArray array : arrays_of(index.molecule, index.chunks[chunk].features)) {
      const std::uint64_t size = database.array_bytes(chunk, array);
      for (std::uint64_t offset = 0; offset < size; offset += kBytesAtOnce) {
        const auto bytes = std::span(buffer).first(std::min(kBytesAtOnce, size - offset));
        database.read_stored(chunk, array, offset, bytes);
        std::ranges::copy(block_checksums(bytes), std::back_inserter(sums));
      }
    }
    if (checksum_of(sums) != index.chunks[chunk].checksum) {
      fail(Fault::kDatabase, "{} is damaged: chunk {} is not the one that the index lists",
           database.file_of(chunk).string(), chunk);
    }
  });
}

}  // namespace shardblast
