#include "sequence/gzip_check.hpp"

#include <zlib.h>

#include <array>
#include <new>

namespace shardblast {

GzipCheck::GzipCheck() : stream_(std::make_unique<z_stream>()) {
  constexpr int kGzipOnly = 16;
  if (inflateInit2(stream_.get(), kGzipOnly + MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

GzipCheck::~GzipCheck() {
  if (checking_.valid()) checking_.wait();
  inflateEnd(stream_.get());
}

void GzipCheck::start(std::string_view stored) noexcept {
  // With both policies, a lack of threads only defers it.
  checking_ = std::async(std::launch::async | std::launch::deferred, &GzipCheck::inflates, this, stored);
}

bool GzipCheck::passes() {
  if (checking_.valid()) passes_ = checking_.get();
  return passes_;
}

bool GzipCheck::inflates(std::string_view stored) {
  std::array<Bytef, 1 << 16> text;
  stream_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data()));
  stream_->avail_in = static_cast<uInt>(stored.size());
  while (stream_->avail_in > 0) {
    stream_->next_out = text.data();
    stream_->avail_out = text.size();
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    if ((status == Z_STREAM_END ? inflateReset(stream_.get()) : status) != Z_OK) return false;
  }
  return true;
}

}  // namespace shardblast
