#include "cluster/nccl.hpp"

#include <dlfcn.h>
#include <nccl.h>

#include <algorithm>
#include <vector>

#include "cluster/backoff.hpp"
#include "cluster/message.hpp"
#include "kernels/common/cuda/runtime.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

namespace cuda = kernels::cuda;

/// NCCL's calls have no time-out of their own.
constexpr double kStartSeconds = 120;
constexpr double kSumSeconds = 120;
constexpr std::size_t kLargestSum = std::size_t{1} << 18;

void* open_library() {
  for (const char* name : {"libnccl.so.2", SHARDBLAST_NCCL_FOLDER "/libnccl.so.2"}) {
    if (void* library = ::dlopen(name, RTLD_LAZY)) return library;
  }
  fail(Fault::kEngine, "cannot load NCCL: {}", ::dlerror());
}

struct Library {
  template <class Function>
  Function* find(const char* name) const {
    void* function = ::dlsym(handle, name);
    if (function == nullptr) fail(Fault::kEngine, "this NCCL is too old: it lacks {}", name);
    return reinterpret_cast<Function*>(function);
  }

  void* handle = open_library();
#define SHARDBLAST_FIND(member, function) decltype(&(function)) member = find<decltype(function)>(#function)
  SHARDBLAST_FIND(get_unique_id, ncclGetUniqueId);
  SHARDBLAST_FIND(init_rank, ncclCommInitRankConfig);
  SHARDBLAST_FIND(get_async_error, ncclCommGetAsyncError);
  SHARDBLAST_FIND(all_reduce, ncclAllReduce);
  SHARDBLAST_FIND(abort, ncclCommAbort);
  SHARDBLAST_FIND(error_string, ncclGetErrorString);
#undef SHARDBLAST_FIND
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

void check(ncclResult_t status) {
  if (status != ncclSuccess && status != ncclInProgress) {
    fail(Fault::kEngine, "NCCL failed: {}", library().error_string(status));
  }
}

class Communicator final : public Nccl {
 public:
  Communicator(const ncclUniqueId& id, int rank, int ranks, int device, std::stop_token stop)
      : device_(device), stop_(std::move(stop)) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclComm_t made = nullptr;
    const ncclResult_t status = library().init_rank(&made, ranks, id, rank, &config);
    communicator_.reset(made);
    check(status);
  }

  /// NCCL picks its algorithm by a sum's size, and connects each at first use. So a start counts only when
  /// sums of every size have gone round.
  void wait_until_started() {
    wait(kStartSeconds, [] { return true; });
    std::vector<std::uint32_t> zeros(kLargestSum);
    for (std::size_t size = kLargestSum; size > 0; size /= 4) sum(std::span(zeros).first(size));
  }

  void sum(std::span<std::uint32_t> values) override { reduce(values, ncclUint32, ncclSum); }
  void max(std::span<std::uint64_t> values) override { reduce(values, ncclUint64, ncclMax); }

 private:
  template <class T>
  void reduce(std::span<T> values, ncclDataType_t type, ncclRedOp_t operation) {
    constexpr std::size_t kAtOnce = kLargestSum * sizeof(std::uint32_t) / sizeof(T);
    for (std::size_t at = 0; at < values.size(); at += kAtOnce) {
      const auto piece = values.subspan(at, std::min(kAtOnce, values.size() - at));
      reduce_piece(std::as_writable_bytes(piece), piece.size(), type, operation);
    }
  }

  void reduce_piece(std::span<std::byte> values, std::size_t count, ncclDataType_t type,
                    ncclRedOp_t operation) {
    cuda::check(cudaSetDevice(device_), "select the GPU");
    std::byte* buffer = buffer_.upload(values, stream_);
    check(library().all_reduce(buffer, buffer, count, type, operation, communicator_.get(), stream_.get()));
    wait(kSumSeconds, [&] {
      const cudaError_t status = cudaStreamQuery(stream_.get());
      if (status != cudaErrorNotReady) cuda::check(status, "merge hits");
      return status == cudaSuccess;
    });
    buffer_.download(values, stream_);
  }

  /// Unlike ncclCommDestroy, this does not wait for peers that may have died.
  struct Aborter {
    void operator()(ncclComm_t communicator) const { library().abort(communicator); }
  };

  template <class Done>
  void wait(double seconds, const Done& done) const {
    const Stopwatch waited;
    poll_until([&] {
      ncclResult_t status = ncclSuccess;
      check(library().get_async_error(communicator_.get(), &status));
      check(status);
      if (status == ncclSuccess && done()) return true;
      if (stop_.stop_requested()) fail(Fault::kEngine, "NCCL is no longer needed");
      if (waited.seconds() > seconds) fail(Fault::kEngine, "NCCL gave no answer in {} s", seconds);
      return false;
    });
  }

  int device_;
  std::stop_token stop_;
  cuda::Stream stream_;
  cuda::DeviceArray<std::byte> buffer_;
  std::unique_ptr<ncclComm, Aborter> communicator_;
};

}  // namespace

void load_nccl() { library(); }

std::string make_nccl_id() {
  ncclUniqueId id{};
  check(library().get_unique_id(&id));
  return pack(id);
}

std::unique_ptr<Nccl> start_nccl(const std::string& id, int rank, int ranks, int device,
                                 const std::stop_token& stop) {
  cuda::check(cudaSetDevice(device), "select the GPU");
  auto made = std::make_unique<Communicator>(unpack<ncclUniqueId>(id), rank, ranks, device, stop);
  made->wait_until_started();
  return made;
}

}  // namespace shardblast
