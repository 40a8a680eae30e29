#pragma once

#include <tbb/parallel_pipeline.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <type_traits>

namespace shardblast {

/// Takes items until `take` gives an empty one, works on several at once, and finishes them in order. The
/// first exception ends it, and is thrown here: TBB would leak the items that wait, if one passed through it.
template <class Take, class Work, class Finish>
void run_pipeline(std::size_t in_flight, const Take& take, const Work& work, const Finish& finish) {
  using Item = std::invoke_result_t<Take>;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& step) {
    try {
      if (!has_failed) step();
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  const auto take_item = [&](tbb::flow_control& flow) {
    Item item;
    guarded([&] { item = take(); });
    if (!item) flow.stop();
    return item;
  };
  const auto work_on_item = [&](Item item) {
    guarded([&] { work(*item); });
    return item;
  };
  const auto finish_item = [&](const Item& item) { guarded([&] { finish(*item); }); };
  tbb::parallel_pipeline(in_flight,
                         tbb::make_filter<void, Item>(tbb::filter_mode::serial_in_order, take_item) &
                             tbb::make_filter<Item, Item>(tbb::filter_mode::parallel, work_on_item) &
                             tbb::make_filter<Item, void>(tbb::filter_mode::serial_in_order, finish_item));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace shardblast
