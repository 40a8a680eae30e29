#include "support/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/file.hpp"

namespace shardblast {

std::uint64_t checksum(std::span<const std::byte> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

struct RunningChecksum::State {
  XXH3_state_t hash{};
};

// These calls fail only for null pointers.
RunningChecksum::RunningChecksum() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->hash); }

RunningChecksum::~RunningChecksum() = default;

void RunningChecksum::add(std::span<const std::byte> bytes) {
  XXH3_64bits_update(&state_->hash, bytes.data(), bytes.size());
}

void RunningChecksum::add(const File& file, std::uint64_t bytes) {
  file.read_in_pieces(bytes, [&](std::string_view piece) { add(std::as_bytes(std::span(piece))); });
}

std::uint64_t RunningChecksum::value() const { return XXH3_64bits_digest(&state_->hash); }

}  // namespace shardblast
