// Checked, owning wrappers for the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "shardblast/error.hpp"

namespace shardblast::kernels::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(status == cudaErrorMemoryAllocation ? Fault::kMemory : Fault::kEngine,
              std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

/// Releases run in destructors, which cannot throw; a fault that they meet stays set for the next call.
template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Release(handle));
  }
};

class Stream {
 public:
  /// A thread that sleeps leaves its core to others, but wakes late: too late where it waits often and
  /// briefly.
  enum class Waiting { kSleeps, kSpins };

  /// A kernel of high priority starts as soon as another's thread blocks end.
  enum class Priority { kUsual = 0, kHigh = -1 };

  Stream() : Stream(Waiting::kSleeps) {}
  explicit Stream(Waiting waiting, Priority priority = Priority::kUsual) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, static_cast<int>(priority)),
          "create a stream");
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(
              &event, (waiting == Waiting::kSleeps ? cudaEventBlockingSync : 0) | cudaEventDisableTiming),
          "create an event");
    done_.reset(event);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  void wait() const {
    check(cudaEventRecord(done_.get(), get()), "record an event");
    check(cudaEventSynchronize(done_.get()), "finish its work");
  }

 private:
  std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>> stream_;
  std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>> done_;
};

template <class T>
void download(std::span<T> values, const T* from, const Stream& stream) {
  stream.wait();
  check(cudaMemcpyAsync(values.data(), from, values.size_bytes(), cudaMemcpyDeviceToHost, stream.get()),
        "copy from the GPU");
  check(cudaStreamSynchronize(stream.get()), "copy from the GPU");
}

template <class T>
void clear(std::span<T> on_device, const Stream& stream) {
  check(cudaMemsetAsync(on_device.data(), 0, on_device.size_bytes(), stream.get()), "clear memory");
}

/// Counts an allocation for as long as it lives, and frees it.
class DeviceBytes {
 public:
  DeviceBytes() = default;
  explicit DeviceBytes(std::size_t bytes) : bytes_(bytes) {
    const std::scoped_lock lock(counting);
    held += bytes;
    most = std::max(most, held);
  }
  void operator()(void* memory) const {
    Releaser<cudaFree>()(memory);
    const std::scoped_lock lock(counting);
    held -= bytes_;
  }
  static std::size_t peak() {
    const std::scoped_lock lock(counting);
    return most;
  }

 private:
  static inline std::mutex counting;
  static inline std::size_t held = 0;
  static inline std::size_t most = 0;
  std::size_t bytes_ = 0;
};

/// Device memory that is kept from use to use.
template <class T>
class DeviceArray {
 public:
  /// Room for `count` elements; the content is undefined.
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      data_.reset();
      capacity_ = 0;
      void* memory = nullptr;
      const std::size_t grown = count + count / 32;  // slabs and batches vary a little
      check(cudaMalloc(&memory, grown * sizeof(T)), "allocate GPU memory (set or lower -gpu_memory)");
      data_ = {static_cast<T*>(memory), DeviceBytes(grown * sizeof(T))};
      capacity_ = grown;
    }
    return get();
  }

  T* zeroed(std::size_t count, const Stream& stream) {
    clear(std::span(reserve(count), count), stream);
    return get();
  }

  /// `values` must be pageable memory, which CUDA has copied by the time this returns.
  T* upload(std::span<const T> values, const Stream& stream) {
    check(cudaMemcpyAsync(reserve(values.size()), values.data(), values.size_bytes(), cudaMemcpyHostToDevice,
                          stream.get()),
          "copy to the GPU");
    return get();
  }

  void download(std::span<T> values, const Stream& stream, std::size_t first = 0) const {
    cuda::download(values, get() + first, stream);
  }

  [[nodiscard]] T at(std::size_t index, const Stream& stream) const {
    T value{};
    download({&value, 1}, stream, index);
    return value;
  }

  [[nodiscard]] T* get() const { return data_.get(); }

 private:
  std::unique_ptr<T, DeviceBytes> data_;
  std::size_t capacity_ = 0;
};

/// For arrays whose size varies much from use to use: rounds a count up, so that few uses allocate, but not
/// past `usual_most`.
inline std::size_t room_for(std::size_t count, std::size_t usual_most) {
  return std::max(count, std::min(std::bit_ceil(count), usual_most));
}

/// What launches need to know of the GPU.
struct Gpu {
  int device = 0;
  int multiprocessors = 0;
  int capability = 0;  ///< 90 for compute capability 9.0
};

}  // namespace shardblast::kernels::cuda
