#include "kernels/protein_scan/cuda/subject_order.hpp"

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/block_filter/contract.hpp"
#include "kernels/common/cuda/launch.cuh"
#include "kernels/common/cuda/prefix_sum.hpp"

namespace shardblast::kernels::cuda {
namespace {

__global__ void list_lengths(const std::uint32_t* bounds, std::uint32_t count, std::uint32_t* lengths,
                             std::uint32_t* indexes) {
  const std::uint32_t index = item_index();
  if (index >= count) return;
  lengths[index] = bounds[index + 1] - bounds[index];
  indexes[index] = index;
}

__global__ void count_rows(const std::uint32_t* lengths, std::uint32_t count, std::uint32_t* rows) {
  const std::uint32_t place = item_index();
  if (place <= count) rows[place] = place < count ? Windows(lengths[place], kSubjectWindow).count() : 0;
}

__global__ void list_rows(OrderedSubjects subjects, const std::uint32_t* first_rows, std::int32_t slope,
                          SubjectRow* rows) {
  const std::uint32_t place = item_index();
  if (place >= subjects.count) return;
  const std::uint32_t start = subjects.bounds[subjects.indexes[place]];
  const auto term = static_cast<std::int16_t>(length_term(subjects.lengths[place], slope));
  const Windows windows(subjects.lengths[place], kSubjectWindow);
  for (std::uint32_t w = 0; w < windows.count(); ++w) {
    rows[first_rows[place] + w] = {start + windows.start(w), place,
                                   static_cast<std::uint16_t>(windows.size(w)), term};
  }
}

}  // namespace

OrderedSubjects SubjectOrder::arrange(const DeviceSlab& slab, std::int32_t threshold_slope,
                                      const Stream& stream) {
  if (last_.content == slab.content() && last_slope_ == threshold_slope) return last_;
  last_ = {};
  const std::uint32_t count = slab.size();
  const std::size_t stride = std::size_t{count} + 1;
  std::uint32_t* numbers = numbers_.reserve(4 * stride);
  cub::DoubleBuffer<std::uint32_t> lengths(numbers, numbers + stride);
  cub::DoubleBuffer<std::uint32_t> indexes(numbers + 2 * stride, numbers + 3 * stride);
  launch(list_lengths, grid_for(count), stream, slab.bounds(), count, lengths.Current(), indexes.Current());
  run_cub(scratch_, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(memory, bytes, lengths, indexes, static_cast<int>(count),
                                                     0, static_cast<int>(std::bit_width(slab.longest())),
                                                     stream.get());
  });

  std::uint32_t* first_rows = lengths.Alternate();
  launch(count_rows, grid_for(stride), stream, lengths.Current(), count, first_rows);
  sum_prefixes(first_rows, count + 1, scratch_, stream);
  const std::uint32_t rows = numbers_.at(static_cast<std::size_t>(first_rows - numbers) + count, stream);
  const std::uint32_t groups = divide_up(rows, kGroupRows);

  const OrderedSubjects subjects{.letters = slab.bytes(),
                                 .bounds = slab.bounds(),
                                 .indexes = indexes.Current(),
                                 .lengths = lengths.Current(),
                                 .rows = rows_.zeroed(std::size_t{groups} * kGroupRows, stream),
                                 .count = count,
                                 .groups = groups,
                                 .longest = slab.longest(),
                                 .content = slab.content()};
  launch(list_rows, grid_for(count), stream, subjects, first_rows, threshold_slope, rows_.get());
  last_ = subjects;
  last_slope_ = threshold_slope;
  return subjects;
}

}  // namespace shardblast::kernels::cuda
