// Preload this to count the calls that read files, and to add READ_DELAY_US microseconds to each, as a
// parallel file system would.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

std::atomic<unsigned long> calls = 0;

void note() {
  static const char* const delay = std::getenv("READ_DELAY_US");
  ++calls;
  if (delay != nullptr)
    std::this_thread::sleep_for(std::chrono::microseconds(std::strtol(delay, nullptr, 10)));
}

[[gnu::destructor]] void report() {
  static_cast<void>(std::fprintf(stderr, "%lu read calls\n", calls.load()));
}

}  // namespace

// Databases are read by offset, also by HDF5; plain reads are for the queries and the CUDA driver's devices.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
  note();
  return ::syscall(SYS_pread64, file, bytes, count, offset);
}

ssize_t pread64(int file, void* bytes, size_t count, off_t offset) {
  return pread(file, bytes, count, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
