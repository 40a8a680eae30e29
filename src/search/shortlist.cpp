#include "search/shortlist.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "scoring/least_evalue.hpp"

namespace shardblast {
namespace {

using HeldPart = Shortlist::HeldPart;

void mark_parts_with_others(std::span<HeldPart> parts) {
  const auto bits = std::bit_width(parts.size()) + 2;
  std::vector<std::uint32_t> firsts(std::size_t{1} << bits);  // a hash table of each subject's, from 1
  for (std::uint32_t number = 0; HeldPart& part : parts) {
    std::size_t slot = std::uint64_t{part.pair.subject} * 0x9E3779B97F4A7C15 >> (64 - bits);
    while (firsts[slot] != 0 && parts[firsts[slot] - 1].pair.subject != part.pair.subject)
      slot = (slot + 1) & (firsts.size() - 1);
    ++number;
    if (firsts[slot] == 0) {
      firsts[slot] = number;
    } else {
      part.has_others = parts[firsts[slot] - 1].has_others = true;
    }
  }
}

/// A subject with one part and a higher E-value than this is behind `k` others.
double evalue_to_beat(std::span<const HeldPart> parts, std::size_t k) {
  if (parts.size() <= k) return HUGE_VAL;
  std::vector<double> evalues(parts.size());
  std::ranges::transform(parts, evalues.begin(),
                         [](const HeldPart& part) { return part.has_others ? HUGE_VAL : part.evalue; });
  const auto last = evalues.begin() + static_cast<std::ptrdiff_t>(k - 1);
  std::ranges::nth_element(evalues, last);
  return std::max(*last, kLeastEvalue);  // below that, scores decide
}

}  // namespace

Shortlist::Shortlist(std::size_t queries, const Rules& rules, Join join)
    : rules_(rules), join_(std::move(join)), lists_(queries * scans()) {}

void Shortlist::add(std::size_t query, Candidate candidate, Masking masking) {
  if (query < queries()) add_whole(lists_[place_of(query, masking)], std::move(candidate));
}

void Shortlist::add_part(std::size_t query, Candidate part, bool spans_pieces, Masking masking) {
  if (query >= queries()) return;
  List& list = lists_[place_of(query, masking)];
  count_for(list) += part.bytes();
  (spans_pieces && !rules_.is_alone ? list.shared_parts : list.parts).push_back(std::move(part));
}

void Shortlist::hold(std::size_t query, const HeldPart& part, Masking masking) {
  if (query >= queries()) return;
  List& list = lists_[place_of(query, masking)];
  const std::uint64_t before = list.held_bytes();
  list.held.push_back(part);
  if (list.held_bytes() > before) count_for(list) += list.held_bytes() - before;
}

void Shortlist::release_held(const std::function<Candidate(const HeldPart&)>& to_part) {
  tbb::parallel_for(std::size_t{0}, lists_.size(), [&](std::size_t place) {
    List& list = lists_[place];
    if (list.held.empty()) return;
    count_for(list) -= list.held_bytes();
    std::vector<HeldPart> held = std::exchange(list.held, {});
    mark_parts_with_others(held);
    const double highest = evalue_to_beat(held, rules_.k);
    std::erase_if(held, [&](const HeldPart& part) { return !part.has_others && part.evalue > highest; });
    if (list.whole.empty()) list.whole.reserve(std::min(held.size(), 2 * rules_.k));
    for (const HeldPart& part : held) {
      if (part.has_others) {
        count_for(list) += list.parts.emplace_back(to_part(part)).bytes();
      } else {
        add_whole(list, to_part(part));
      }
    }
  });
}

std::optional<HitOrder> Shortlist::bar(std::size_t query) const {
  return query < queries() ? lists_[place_of(query, Masking::kMasked)].bar : std::nullopt;
}

void Shortlist::raise_bar(std::size_t query) {
  if (query < queries()) prune(lists_[place_of(query, Masking::kMasked)]);
}

void Shortlist::add_whole(List& list, Candidate candidate) {
  if (list.bar && candidate.key > *list.bar && candidate.hope >= list.bar->badness()) return;
  count_for(list) += candidate.bytes();
  list.whole.push_back(std::move(candidate));
  if (list.whole.size() >= 2 * std::max(rules_.k, list.pruned_size)) prune(list);
}

void Shortlist::prune(List& list) {
  if (list.whole.size() < rules_.k) return;
  const std::uint64_t before = bytes_of(list.whole);
  const auto last = list.whole.begin() + static_cast<std::ptrdiff_t>(rules_.k - 1);
  std::ranges::nth_element(list.whole, last, {}, &Candidate::key);
  list.bar = last->key;
  list.whole.erase(std::remove_if(last + 1, list.whole.end(),
                                  [&](const Candidate& other) { return other.hope >= last->key.badness(); }),
                   list.whole.end());
  list.pruned_size = list.whole.size();
  count_for(list) -= before - bytes_of(list.whole);
}

void Shortlist::settle(std::uint64_t finished_before) {
  tbb::parallel_for(std::size_t{0}, lists_.size(), [&](std::size_t place) {
    List& list = lists_[place];
    std::span<Candidate> finished = std::ranges::partition(
        list.parts, [&](const Candidate& part) { return part.ordinal() >= finished_before; });
    const std::size_t unfinished = list.parts.size() - finished.size();
    if (finished.empty()) return;
    count_for(list) -= bytes_of(finished);
    std::ranges::sort(finished, {}, [](const Candidate& part) { return part.ordinal(); });
    while (!finished.empty()) {
      const auto is_later = [&](const Candidate& part) {
        return part.ordinal() != finished.front().ordinal();
      };
      const std::span<Candidate> pair(finished.begin(), std::ranges::find_if(finished, is_later));
      if (Candidate joined = join_(place / scans(), pair); joined.key != HitOrder())
        add_whole(list, std::move(joined));
      finished = finished.subspan(pair.size());
    }
    list.parts.resize(unfinished);
    list.parts.shrink_to_fit();
  });
}

std::uint64_t Shortlist::bytes() const {
  std::uint64_t sum = 0;
  for (const Bytes& each : bytes_) sum += each.count;
  return sum;
}

void Shortlist::make_room() {
  if (bytes() <= rules_.room) return;
  // Half of the room is left for the rest of the scan.
  std::size_t places = scans();
  for (std::uint64_t kept = 0, place = 0; place < lists_.size() && queries() > 1; ++place) {
    kept += lists_[place].bytes();
    if (kept > rules_.room / 2) break;
    places = std::max<std::size_t>(places, place + 1);
  }
  keep_queries(places / scans());
  require_room_for_query(bytes(), rules_.room_for_one_query);
}

void Shortlist::keep_queries(std::size_t count) {
  for (; lists_.size() > count * scans(); lists_.pop_back())
    count_for(lists_.back()) -= lists_.back().bytes();
}

std::vector<Shortlist::Entry> Shortlist::take_shared_parts() {
  std::vector<Entry> entries;
  for (std::size_t place = 0; place < lists_.size(); ++place) {
    count_for(lists_[place]) -= bytes_of(lists_[place].shared_parts);
    for (Candidate& part : std::exchange(lists_[place].shared_parts, {}))
      entries.push_back({place / scans(), static_cast<Masking>(place % scans()), std::move(part)});
  }
  return entries;
}

CandidateLists Shortlist::take(Masking masking) {
  CandidateLists taken(queries());
  tbb::parallel_for(std::size_t{0}, taken.size(), [&](std::size_t query) {
    List& list = lists_[place_of(query, masking)];
    prune(list);
    taken[query] = std::move(list.whole);
  });
  return taken;
}

}  // namespace shardblast
