#include "kernels/dna/cuda/search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/common/stopwatch.hpp"
#include "kernels/dna/cuda/pairs.hpp"
#include "kernels/dna/cuda/slab_parts.hpp"
#include "kernels/dna/host_sides.hpp"
#include "kernels/dna_words/cuda/finder.hpp"

namespace shardblast::kernels::cuda {
namespace {

std::int32_t score_of(const Segment& segment) { return segment.score; }
std::int32_t score_of(const Traced& traced) { return traced.segment.score; }

class GpuSearch final : public DnaSearch {
 public:
  GpuSearch(const Gpu& gpu, std::uint64_t scratch_bytes)
      : device_(gpu.device),
        most_words_(scratch_bytes / 2 / (SeedFinder::kBytesPerWord + PairList::kBytesPerSeed)),
        finder_(gpu, stream_),
        pairs_(stream_),
        extender_(gpu, stream_, scratch_bytes * 7 / 16),
        reader_(stream_, scratch_bytes / 32) {}

  void set_queries(const DnaRules& rules, const PackedQueries& queries,
                   std::uint64_t subject_bases) override {
    select_device();
    rules_ = rules;
    longest_ = queries.longest;
    on_host_.queries = queries.view();
    on_host_.strands = queries.strands.data();
    on_device_.queries = {{query_bases_.upload(queries.bases, stream_)}, upload(query_codes_, queries.codes)};
    on_device_.strands = strands_.upload(queries.strands, stream_);
    finder_.set_queries(rules, queries, on_device_.strands, subject_bases);
  }

  void set_subjects(const Slab& slab, const SubjectNotes& notes) override {
    select_device();
    const auto& held = dynamic_cast<const DeviceSlab&>(slab);
    slab_words_ = static_cast<std::uint32_t>(held.byte_count() / sizeof(std::uint64_t));
    on_device_.subjects = {{reinterpret_cast<const std::uint64_t*>(held.bytes())},
                           upload(subject_codes_, notes.codes)};
    on_device_.subject_masks = upload(subject_masks_, notes.masks);
    on_device_.bounds = held.bounds();
    on_device_.is_searched = is_searched_.upload(notes.is_searched, stream_);
    on_device_.records = held.size();
    on_host_.subjects.codes = {notes.codes.data(), static_cast<std::uint32_t>(notes.codes.size())};
    on_host_.bounds = notes.bounds.data();
  }

  [[nodiscard]] std::uint64_t most_words() const override { return most_words_; }

  std::optional<Survey> survey(const Region& region, std::uint64_t most_words,
                               std::span<const std::uint32_t> room,
                               std::span<const std::int32_t> least_bound) override {
    select_device();
    const std::optional<DeviceSeeds> found = finder_.find(on_device_, slab_words_, region, most_words);
    if (!found) return std::nullopt;
    const Stopwatch watch;
    spare_seeds_ = found->seeds;
    const BoundJob job = pairs_.group(found->seeds, found->count, most_words, room);
    if (pairs_.wants_bounds()) {
      extender_.bound(rules_, on_device_, job, least_bound);
      pairs_.sort_by_bound();
      stream_.wait();
    }
    Survey survey{found->counts, found->count, job.count};
    survey.counts.score_seconds += watch.seconds();
    return survey;
  }

  SeededPairs take(std::uint32_t begin, std::uint32_t end,
                   std::span<const std::int32_t> least_bound) override {
    select_device();
    return pairs_.take(begin, end, least_bound, spare_seeds_);
  }

  std::vector<Segment> extend_first(std::span<const Segment> seeds) override {
    return extend<Segment>(
        seeds, [&](auto jobs, auto results) { extender_.extend_first(rules_, on_device_, jobs, results); },
        &HostExtender::extend_first);
  }

  std::vector<Traced> extend_final(std::span<const Segment> firsts) override {
    return extend<Traced>(
        firsts,
        [&](auto jobs, auto results) { extender_.extend_final(rules_, on_device_, longest_, jobs, results); },
        &HostExtender::extend_final);
  }

  SubjectBases subject_bases(std::span<const Segment> segments) override {
    select_device();
    std::vector<BaseRange> ranges(segments.size());
    std::ranges::transform(segments, ranges.begin(), [&](const Segment& segment) {
      return BaseRange{start_of(segment) - kRescoringMargin,
                       start_of(segment) + segment.subject_length + kRescoringMargin};
    });
    auto parts =
        std::make_shared<const SlabParts>(reader_.read(on_device_.subjects.packed.words, std::move(ranges)));
    return [this, segments, parts](std::size_t at) {
      const std::uint32_t start = start_of(segments[at]);
      return BaseRay{{parts->around(start), on_host_.subjects.codes}, start, segments[at].subject_length};
    };
  }

 private:
  void select_device() const { check(cudaSetDevice(device_), "select the GPU"); }

  CodeRuns upload(DeviceArray<CodeRun>& array, const std::vector<CodeRun>& runs) const {
    return runs.empty() ? CodeRuns{}
                        : CodeRuns{array.upload(runs, stream_), static_cast<std::uint32_t>(runs.size())};
  }

  [[nodiscard]] std::uint32_t start_of(const Segment& segment) const {
    return static_cast<std::uint32_t>(on_host_.bounds[segment.record] + segment.subject);
  }

  /// All that an extension of the segment may read.
  [[nodiscard]] BaseRange reach_of(const Segment& segment) const {
    const std::int64_t begin = on_host_.bounds[segment.record];
    const std::int64_t end = on_host_.bounds[segment.record + 1];
    const QueryStrand& strand = on_host_.strands[segment.strand];
    const std::int64_t reach =
        end - begin < kLongRecord ? kLongRecord : strand.end - strand.begin + kMostGaps + kWordBases;
    return {static_cast<std::uint32_t>(std::max(begin, start_of(segment) - reach)),
            static_cast<std::uint32_t>(std::min(end, start_of(segment) + segment.subject_length + reach))};
  }

  template <class Result, class OnDevice>
  std::vector<Result> extend(std::span<const Segment> jobs, const OnDevice& on_device,
                             Result (HostExtender::*on_host)(const DnaSequences&, const Segment&) const) {
    select_device();
    std::vector<Result> results(jobs.size());
    for (std::size_t first = 0; first < jobs.size(); first += extender_.most_jobs()) {
      const std::size_t count = std::min(extender_.most_jobs(), jobs.size() - first);
      on_device(jobs.subspan(first, count), std::span(results).subspan(first, count));
    }

    std::vector<std::size_t> left;
    std::vector<BaseRange> ranges;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      if (score_of(results[at]) != kLeftToHost) continue;
      left.push_back(at);
      ranges.push_back(reach_of(jobs[at]));
    }
    if (left.empty()) return results;
    const SlabParts parts = reader_.read(on_device_.subjects.packed.words, std::move(ranges));
    const HostExtender host(HostForm::kCpu, rules_);
    tbb::parallel_for(std::size_t{0}, left.size(), [&](std::size_t at) {
      const Segment& job = jobs[left[at]];
      DnaSequences sequences = on_host_;
      sequences.subjects.packed = parts.around(start_of(job));
      results[left[at]] = (host.*on_host)(sequences, job);
    });
    return results;
  }

  int device_;
  std::uint64_t most_words_;
  Stream stream_{Stream::Waiting::kSpins};
  SeedFinder finder_;
  PairList pairs_;
  Extender extender_;
  SlabReader reader_;
  DnaRules rules_;
  std::uint32_t longest_ = 0;
  std::uint32_t slab_words_ = 0;
  Segment* spare_seeds_ = nullptr;
  DnaSequences on_device_;
  DnaSequences on_host_;  ///< but for the subjects' bases
  DeviceArray<std::uint64_t> query_bases_;
  DeviceArray<CodeRun> query_codes_;
  DeviceArray<QueryStrand> strands_;
  DeviceArray<CodeRun> subject_codes_;
  DeviceArray<CodeRun> subject_masks_;
  DeviceArray<std::uint8_t> is_searched_;
};

}  // namespace

std::unique_ptr<DnaSearch> make_dna_search(const Gpu& gpu, std::uint64_t scratch_bytes) {
  return std::make_unique<GpuSearch>(gpu, scratch_bytes);
}

}  // namespace shardblast::kernels::cuda
