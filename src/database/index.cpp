#include "database/index.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "support/checksum.hpp"

namespace shardblast {

void Index::add(Chunk chunk) {
  chunk.first_record = records();
  chunk.first_letter = end_letter();
  chunks.push_back(chunk);
}

std::uint64_t Index::records() const {
  return chunks.empty() ? 0 : chunks.back().first_record + chunks.back().records;
}

std::uint64_t Index::end_letter() const {
  return chunks.empty() ? 0 : chunks.back().first_letter + chunks.back().letters;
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

std::size_t Index::chunk_of_record(std::uint64_t ordinal) const {
  const auto after = std::ranges::upper_bound(chunks, ordinal, {}, &Chunk::first_record);
  return static_cast<std::size_t>(after - chunks.begin()) - 1;
}

std::size_t Index::chunk_of_letter(std::uint64_t letter) const {
  const auto after = std::ranges::upper_bound(chunks, letter, {}, &Chunk::first_letter);
  return static_cast<std::size_t>(after - chunks.begin()) - 1;
}

std::string time_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace shardblast
