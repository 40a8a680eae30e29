#include "search/batch_feed.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cluster/together.hpp"
#include "search/first_cut.hpp"
#include "support/threads.hpp"

namespace shardblast {
namespace {

std::uint64_t letters_of(std::span<const Query> queries) {
  std::uint64_t letters = 0;
  for (const Query& query : queries) letters += query.letters.size();
  return letters;
}

}  // namespace

BatchFeed::BatchFeed(World& world, QueryGroups& groups, QuerySource* reader, const Engine& engine,
                     const Batching& batching, bool shard_is_resident, const Notify& notify)
    : world_(world),
      groups_(groups),
      reader_(reader),
      engine_(engine),
      batching_(batching),
      shard_is_resident_(shard_is_resident),
      notify_(notify),
      fitting_letters_(batching.limits.most_letters) {
  // A pipe's next batch may be long in coming, and this one should not wait for it.
  const bool is_pipe = reader != nullptr && !reader->bytes_left();
  batches_ahead_ = world.least(batching.has_helpers && !is_pipe ? 1 : 0);
  if (reader == nullptr) return;
  mark_.share = reader->share_read();
  start_reading();
}

void BatchFeed::start_reading() {
  const std::uint64_t groups = groups_.count();
  const std::uint64_t letters = std::min(
      fitting_letters_,
      batching_.limits.next_letters(mark_.letters / groups,
                                    reader_->bytes_left().value_or(UINT64_MAX) / groups, shard_is_resident_));
  reading_ = std::async(batches_ahead_ > 0 ? std::launch::async : std::launch::deferred,
                        [this, groups, letters, before = mark_.letters] {
                          Intake intake{reader_->next(groups * letters, groups * batching_.limits.queries)};
                          intake.after = {reader_->share_read(), before + letters_of(intake.queries)};
                          intake.bytes_left = reader_->bytes_left().value_or(0);
                          intake.warnings = reader_->take_warnings();
                          intake.is_awaited = reader_->is_quiet();
                          return intake;
                        });
}

void BatchFeed::share_intake() {
  Intake intake = reader_ != nullptr ? reading_.get() : Intake();
  for (const std::string& warning : intake.warnings) notify_(warning);
  std::array shared{static_cast<std::uint32_t>(intake.queries.size()), intake.is_awaited ? 1U : 0U};
  world_.sum(shared);
  const auto [queries, is_awaited] = shared;
  has_ended_ = queries == 0;
  if (has_ended_) return;

  auto batch = std::make_unique<Batch>();
  batch->before = std::exchange(mark_, intake.after);
  batch->after = mark_;
  batch->is_awaited = is_awaited != 0;
  expected_letters_ = mark_.letters + intake.bytes_left;
  if (reader_ != nullptr) start_reading();
  batch->queries = groups_.share_out(std::move(intake.queries));
  batch->task =
      start_task(batches_ahead_ > 0, [this, &own = *batch] { own.prepare(engine_, own.queries.size()); });
  shared_.push_back({std::move(batch), queries});
}

std::unique_ptr<Batch> BatchFeed::next(bool should_stop, RunRecord& record) {
  if (shared_.empty() && !has_ended_) share_intake();
  if (shared_.empty()) return nullptr;
  record.stopped = world_.least(should_stop ? 0 : 1) == 0;
  if (record.stopped) return nullptr;
  Shared next = std::move(shared_.front());
  shared_.pop_front();
  together(world_, [&] { next.batch->task.get(); });
  if (batches_ahead_ > 0 && !has_ended_) share_intake();
  ++record.batches;
  record.queries += next.queries_in_round;
  record.query_letters = next.batch->after.letters;
  return std::move(next.batch);
}

void BatchFeed::note_scan(const Batch& batch) {
  if (batch.lists.size() < batch.prepared_queries) {
    fitting_letters_ = letters_of(std::span(batch.queries).first(batch.lists.size())) + 1;
  } else if (fitting_letters_ < batching_.limits.most_letters) {
    fitting_letters_ += fitting_letters_ / 2 + 1;
  }
}

std::size_t BatchFeed::count_fitting(std::span<const Query> queries) const {
  std::size_t count = 0;
  for (std::uint64_t letters = 0; count < queries.size() && letters < fitting_letters_; ++count)
    letters += queries[count].letters.size();
  return count;
}

}  // namespace shardblast
