#include "sequence/gzip_check.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace shardblast {

constexpr std::size_t kTrailerBytes = 8;

void GzipCheck::add_stored(std::string_view bytes) {
  if (streams_ > 1) return;
  tail_ += bytes;
  // A header's ninth byte is 4 at most, which tells most chance signatures from real ones.
  for (std::size_t at = 0; (at = tail_.find("\x1f\x8b\x08", at)) < tail_.size(); ++at)
    streams_ += static_cast<int>(at + 8 < tail_.size() && static_cast<unsigned char>(tail_[at + 8]) <= 4);
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTrailerBytes));
}

void GzipCheck::add_text(std::string_view text) {
  if (streams_ == 1) checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

bool GzipCheck::fails() const {
  if (streams_ != 1) return false;
  std::uint32_t stated = 0;
  std::memcpy(&stated, tail_.data(), sizeof stated);
  return stated != checksum_;
}

}  // namespace shardblast
