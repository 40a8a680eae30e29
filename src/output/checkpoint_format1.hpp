// No checksum covers the next_query of a format-1 checkpoint. Its text shows how far the search had come.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "shardblast/options.hpp"

namespace shardblast {

/// What a checkpoint's text was made from, and how.
struct TextOrigin {
  std::filesystem::path queries;
  Molecule molecule;
  std::string outfmt;
};

/// The query after the last one in the first `bytes` of `text`. It is `claimed` if the text does not tell,
/// and greater only if `claimed` is wrong.
std::uint64_t query_after_text(const std::filesystem::path& text, std::uint64_t bytes,
                               const TextOrigin& origin, std::uint64_t claimed);

}  // namespace shardblast
