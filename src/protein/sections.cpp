#include "protein/sections.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "align/hsp_rules.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kBorder = 200;

std::vector<Section> join_borders(FramedAlignments alignments, Scope scope) {
  const auto group = [&](const FramedAlignment& a) {
    return scope == Scope::kFrame ? a.frames() : std::pair(0, 0);
  };
  if (alignments.size() > 1)
    std::ranges::stable_sort(alignments, {}, [&](const FramedAlignment& a) {
      return std::tuple(group(a), a.along(a.begin), a.frames());
    });
  std::vector<Section> sections;
  for (auto first = alignments.begin(); first != alignments.end();) {
    const auto begin_of = [](const FramedAlignment& a) {
      return a.along(a.begin) - std::min(a.along(a.begin), kBorder);
    };
    Section& section = sections.emplace_back(Section{.begin = begin_of(*first), .end = begin_of(*first)});
    auto last = first;
    for (; last != alignments.end() && group(*last) == group(*first) && begin_of(*last) <= section.end;
         ++last)
      section.end = std::max(section.end, last->along(last->end) + kBorder);
    if (last - first == std::ssize(alignments)) {
      section.alignments = std::move(alignments);
      break;
    }
    section.alignments.assign(std::move_iterator(first), std::move_iterator(last));
    first = last;
  }
  return sections;
}

}  // namespace

std::vector<Section> sections_of(FramedAlignments alignments, Scope scope) {
  std::vector<Section> sections;
  if (!alignments.empty() && alignments.front().frames() == std::pair(0, 0)) {
    sections.push_back({.alignments = std::move(alignments)});
  } else {
    sections = join_borders(std::move(alignments), scope);
  }
  for (Section& section : sections) {
    const auto order = [](const FramedAlignment& a) { return std::pair(a.is_optimum, rank_of(a)); };
    if (!std::ranges::is_sorted(section.alignments, {}, order))
      std::ranges::stable_sort(section.alignments, {}, order);
  }
  return sections;
}

SectionLetters::SectionLetters(const Section& section, const Profile& whole_query,
                               SubjectFrames& whole_subject)
    : query(whole_query) {
  const int subject_frame = section.alignments.front().subject_frame;
  SubjectWindow& frame = whole_subject.scored(subject_frame);
  if (subject_frame == 0) {
    origin.query = section.begin;
    query = query.part(section.begin, std::min<std::uint64_t>(section.end, query.size()) - section.begin);
    subject = frame.letters(0, frame.length());
  } else {
    origin.subject = section.begin;
    subject = frame.letters(section.begin, std::min(section.end, frame.length()));
  }
}

FramedAlignments without_shared_ends(FramedAlignments alignments) {
  if (alignments.size() < 2) return alignments;
  for (const Point Alignment::* edge : {&Alignment::begin, &Alignment::end}) {
    const auto place = [&](const FramedAlignment& a) { return std::pair(a.frames(), a.*edge); };
    std::ranges::stable_sort(alignments, {},
                             [&](const FramedAlignment& a) { return std::pair(place(a), rank_of(a)); });
    alignments.erase(std::ranges::unique(alignments, {}, place).begin(), alignments.end());
  }
  sort_alignments(alignments);
  return alignments;
}

FramedAlignments without_redundant(FramedAlignments alignments) {
  if (alignments.size() < 2) return alignments;
  FramedAlignments kept;
  for (Section& section : sections_of(std::move(alignments), Scope::kFrame)) {
    drop_redundant(section.alignments);
    std::ranges::move(section.alignments, std::back_inserter(kept));
  }
  return kept;
}

FramedAlignments without_contained_in_strand(FramedAlignments alignments) {
  if (alignments.size() < 2) return alignments;
  FramedAlignments kept;
  for (Section& section : sections_of(std::move(alignments), Scope::kStrand)) {
    const std::size_t first = kept.size();
    for (FramedAlignment& a : section.alignments) {
      if (!is_contained(a, std::span(kept).subspan(first))) kept.push_back(std::move(a));
    }
  }
  return kept;
}

void add_better(FramedAlignments& alignments, FramedAlignment better) {
  const auto runs_along = [&](const FramedAlignment& other) {
    return other.frames() == better.frames() && share_a_pair(other, better);
  };
  const auto at_least_as_good = [&](const FramedAlignment& other) {
    return other.score >= better.score && runs_along(other);
  };
  if (std::ranges::any_of(alignments, at_least_as_good)) return;
  std::erase_if(alignments, runs_along);
  better.is_optimum = false;
  alignments.push_back(std::move(better));
}

}  // namespace shardblast
