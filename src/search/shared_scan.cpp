#include "search/shared_scan.hpp"

#include <algorithm>

#include "msa/rows.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kOrdinalsOfEach = std::uint64_t{1} << 40;

void unless_gone(Participant& participant, const std::function<void()>& step) {
  try {
    if (participant.is_wanted()) step();
  } catch (const Error& error) {
    participant.refuse(error);
  } catch (const std::exception& error) {
    participant.refuse(Error(Fault::kEngine, error.what()));
  }
}

}  // namespace

SharedScan::SharedScan(std::span<Participant* const> participants) {
  for (Participant* participant : participants) members_.push_back({participant});
}

void SharedScan::open(Settings& settings, const MakeFormat& make_format) {
  for (Member& member : members_) {
    Participant& own = *member.participant;
    unless_gone(own, [&] {
      member.format = make_format(own, [&own](std::string_view message) { own.notify(message); });
      settings.aligned_rows |= member.format->needs_aligned_rows();
      settings.query_masks |= member.format->shows_masks();
      own.start({own.queries().part == 1 ? member.format->header() : ""});
      if (reads_sequences(settings))
        member.reader = std::make_unique<QueryReader>(own.queries(), 0, settings);
    });
  }
}

void SharedScan::limit_length(std::uint64_t letters) {
  for (const Member& member : members_) {
    if (member.reader) member.reader->limit_length(letters);
  }
}

void SharedScan::notify_all(std::string_view message) const {
  for (const Member& member : members_)
    unless_gone(*member.participant, [&] { member.participant->notify(message); });
}

QueryBatch SharedScan::next(std::uint64_t most_letters, std::uint64_t most_queries) {
  QueryBatch batch;
  for (std::uint64_t letters = 0;
       reading_ < members_.size() && letters < most_letters && batch.size() < most_queries;) {
    const Member& member = members_[reading_];
    QueryBatch more;
    unless_gone(*member.participant, [&] {
      more = member.reader->next(most_letters - letters, most_queries - batch.size());
      for (const std::string& warning : member.reader->take_warnings()) member.participant->notify(warning);
    });
    for (Query& query : more) {
      letters += query.letters.size();
      query.ordinal += reading_ * kOrdinalsOfEach;
      batch.push_back(std::move(query));
    }
    if (more.empty()) ++reading_;
  }
  queries_read_ += batch.size();
  return batch;
}

std::optional<std::uint64_t> SharedScan::bytes_left() const {
  std::uint64_t bytes = 0;
  for (const Member& member : std::span(members_).subspan(reading_)) {
    if (member.reader) bytes += member.reader->bytes_left().value_or(0);
  }
  return bytes;
}

void SharedScan::write(Delivery& delivery, std::span<const QueryHits> results) const {
  delivery.expect_titles(results);
  const auto owner_of = [](const QueryHits& result) { return result.query.ordinal / kOrdinalsOfEach; };
  while (!results.empty()) {
    const std::uint64_t owner = owner_of(results.front());
    const std::span<const QueryHits> own = std::ranges::equal_range(results, owner, {}, owner_of);
    const Member& member = members_[owner];
    unless_gone(*member.participant, [&] {
      delivery.write(
          own, *member.format, [&](std::string_view text) { member.participant->write(text); },
          owner * kOrdinalsOfEach);
    });
    results = results.subspan(own.size());
  }
}

void SharedScan::take(Msa& msa) const {
  Participant& owner = *members_[msa.ordinal / kOrdinalsOfEach].participant;
  msa.ordinal %= kOrdinalsOfEach;
  unless_gone(owner, [&] { owner.take(msa); });
}

void SharedScan::finish() const {
  for (const Member& member : members_) {
    Participant& own = *member.participant;
    unless_gone(own, [&] {
      const std::uint64_t queries = member.reader ? member.reader->queries_read() : 1;
      own.finish(own.queries().part == own.queries().parts ? member.format->footer(queries) : "");
    });
  }
}

}  // namespace shardblast
