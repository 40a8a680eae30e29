#include "search/outbox.hpp"

#include <utility>

#include "cluster/message.hpp"
#include "kernels/common/stopwatch.hpp"

namespace shardblast {

void Outbox::start(bool beside, std::function<void()> work) {
  finish_task(task_);
  auto timed = [this, work = std::move(work)] {
    const Stopwatch watch;
    work();
    record_.seconds.write += watch.seconds();
  };
  if (!beside || !job_.writes_beside || !job_.batching.has_helpers) return timed();
  task_ = start_task(true, std::move(timed));
}

void Outbox::send(FinalHits own) {
  if (world_.size() == 1) {
    if (own.queries.empty()) return;
    const auto queries = std::make_shared<std::vector<QueryHits>>(std::move(own.queries));
    return start(true, [this, queries] { job_.write(std::exchange(*queries, {})); });
  }
  flush();
  is_due_ = true;
  own_.unformatted = std::move(own.queries);
  if (own.fit_as_text && !own_.unformatted.empty())
    start(true, [this] { own_.formatted = job_.format(std::exchange(own_.unformatted, {})); });
}

void Outbox::flush() {
  if (!std::exchange(is_due_, false)) return;
  finish_task(task_);
  std::vector<Parcel> parcels;
  if (own_.formatted.end_query > 0 || !own_.unformatted.empty())
    parcels.push_back({.to = 0, .bytes = pack(std::exchange(own_, {}))});
  for (Parcel& parcel : world_.route(std::move(parcels))) {
    const auto load = unpack<Load>(std::exchange(parcel.bytes, {}));
    start(false,
          [&] { load.unformatted.empty() ? job_.write_text(load.formatted) : job_.write(load.unformatted); });
  }
}

void Outbox::finish() {
  flush();
  finish_task(task_);
}

}  // namespace shardblast
