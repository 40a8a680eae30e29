#include "protein/adjusted_round.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <tuple>
#include <utility>

#include "align/gapped.hpp"
#include "align/hsp_rules.hpp"
#include "protein/near_identity.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

GapCosts fine(GapCosts gaps) { return {kFineScale * gaps.open, kFineScale * gaps.extend}; }

/// That of a whole protein. In a translation, that of an alignment's own reading frame: out to the section's
/// edges, or to a little short of a stop.
Composition composition_of(Letters section, int frame, std::uint64_t begin, std::uint64_t end) {
  if (frame == 0) return Composition(section);
  constexpr std::uint64_t kShortOfStop = 20;
  const auto reach = [&](kernels::Ray ray) -> std::uint64_t {
    for (std::uint64_t at = 0; at < ray.size(); ++at) {
      if (ray[at] == residue('*')) return at - std::min(at, kShortOfStop);
    }
    return ray.size();
  };
  begin -= reach(kernels::Ray::backward(section, begin));
  end += reach(kernels::Ray::forward(section, end));
  Composition composition(section.subspan(begin, end - begin));
  composition.length = section.size();  // which chooses between scaling and refitting
  return composition;
}

}  // namespace

AdjustedRound::Shared::Shared(const Section& section, SubjectFrames& subject)
    : letters(section, section.alignments.front().query->scored(), subject),
      of_translation(subject.protein() == nullptr ? std::make_unique<SegMasked>(letters.subject) : nullptr),
      masked(of_translation ? of_translation.get() : &subject.protein()->seg_masked()) {}

Alignment AdjustedRound::Shared::local(const Alignment& alignment) const {
  return moved({alignment.score, alignment.begin, alignment.end, alignment.seed},
               {-letters.origin.query, -letters.origin.subject});
}

AdjustedRound::AdjustedRound(StrandPair& pair, const ProteinScoring& scoring)
    : pair_(pair),
      scoring_(scoring),
      sections_(sections_of(std::exchange(pair.alignments, {}), Scope::kFrame)) {
  if (sections_.size() < 2) return;
  // BLAST+'s order, which settles who hides whom.
  std::ranges::stable_sort(sections_, {}, [&](const Section& section) {
    const int frame = section.alignments.front().subject_frame;
    return std::pair(section.begin, frame == 0
                                        ? section.end
                                        : std::min(section.end, frame_length(pair.subject->length(), frame)));
  });
}

void AdjustedRound::close_before(std::uint64_t place) {
  const auto passed =
      std::ranges::stable_partition(near_, [&](const FramedAlignment& a) { return a.along(a.end) >= place; });
  std::ranges::move(passed, std::back_inserter(pair_.alignments));
  near_.erase(passed.begin(), passed.end());
}

/// As in BLAST+, a much better alignment hides those within it in the subject's other frames too.
bool AdjustedRound::is_hidden(const FramedAlignment& first) const {
  constexpr double kLeadBits = 2;
  const Alignment raised{.score = kFineScale * first.score + scoring_.x_drop(kLeadBits, kFineScale) + 1,
                         .begin = first.begin,
                         .end = first.end};
  return std::ranges::any_of(near_, [&](const FramedAlignment& outer) {
    return outer.query == first.query && contains(outer, raised);
  });
}

const FramedAlignment* AdjustedRound::next_first() {
  for (; section_ < sections_.size(); ++section_, next_ = 0, shared_.reset()) {
    const Section& section = sections_[section_];
    if (next_ == 0) close_before(section.begin);
    while (next_ < section.alignments.size()) {
      const FramedAlignment& first = section.alignments[next_++];
      if (first.is_optimum || !is_hidden(first)) return &first;
    }
  }
  close_before(std::numeric_limits<std::uint64_t>::max());
  return nullptr;
}

bool AdjustedRound::is_dense(const FramedAlignment& first) const {
  return scores_like_identity(first, shared_.value().letters.query.size(), scoring_.statistics.gapped());
}

/// With a protein for subject, the best alignment's matrix serves the section, unless the masking may differ.
bool AdjustedRound::keeps_matrix(const FramedAlignment& first, bool dense) const {
  const Shared& shared = shared_.value();
  return first.subject_frame == 0 && shared.matrices > 0 &&
         (dense == shared.was_dense || !(shared.masked->has_masks() || shared.is_identical.value_or(false)));
}

bool AdjustedRound::adjust_scores() {
  Shared& shared = shared_.value();
  const Letters query = shared.letters.query.letters;
  const auto [query_frame, subject_frame] = first_->frames();
  const Alignment start = shared.local(*first_);
  const Composition of_query = composition_of(query, query_frame, start.begin.query, start.end.query);
  const Composition of_subject =
      subject_frame == 0 && !is_unmasked_
          ? shared.masked->composition()
          : composition_of(is_unmasked_ ? shared.letters.subject : shared.masked->letters(), subject_frame,
                           start.begin.subject, start.end.subject);
  if (of_query.residues == 0 || of_subject.residues == 0) return false;
  if (const ProfileScaling* scaling = first_->query->scaling) {
    scaled_profile_ = scaling->rows_for(of_subject);
  } else {
    matrix_ = scoring_.adjuster.value().matrix_for(of_query, of_subject);
  }
  ++shared.matrices;
  return true;
}

bool AdjustedRound::find_next() {
  if (first_ != nullptr) return true;
  while ((first_ = next_first()) != nullptr) {
    Shared& shared = shared_ ? *shared_ : shared_.emplace(sections_[section_], *pair_.subject);
    const Letters query = shared.letters.query.letters;
    const bool dense = is_dense(*first_);
    if (dense && !shared.is_identical.has_value()) {
      shared.is_identical = is_near_identical(shared.local(sections_[section_].alignments.front()), query,
                                              shared.letters.subject);
    }
    is_unmasked_ = dense && shared.is_identical.value() && shared.masked->has_masks();
    if (!keeps_matrix(*first_, dense) && !adjust_scores()) continue;
    shared.was_dense = dense;
    return true;
  }
  return false;
}

kernels::AnchorJob AdjustedRound::job_for(const FramedAlignment& first) const {
  const Shared& shared = shared_.value();
  // So wide a drop stands for Smith-Waterman with the adjusted matrix.
  constexpr double kOptimumsBits = 100;
  const double least_bits = first.is_optimum && scoring_.seeks_every_optimum ? kOptimumsBits : 0;
  return anchored({.query = matrix_ ? shared.letters.query : Profile{shared.letters.query.letters, {}},
                   .subject = is_unmasked_ ? shared.letters.subject : shared.masked->letters(),
                   .gaps = fine(scoring_.statistics.gaps()),
                   .x_drop = scoring_.x_drop(std::max(scoring_.drops.final, least_bits), kFineScale),
                   .matrix = matrix_ ? &*matrix_ : nullptr,
                   .scaled = scaled_profile_ ? &*scaled_profile_ : nullptr},
                  shared.local(first).seed);
}

bool AdjustedRound::ask(ProteinJobs& jobs, std::size_t most) {
  if (!find_next()) return false;
  asked_.assign(1, {next_ - 1, jobs.add(job_for(*first_))});
  const FramedAlignments& firsts = sections_[section_].alignments;
  for (std::size_t at = next_; at < firsts.size() && asked_.size() < most; ++at) {
    if (!firsts[at].is_optimum && is_hidden(firsts[at])) continue;
    if (!keeps_matrix(firsts[at], is_dense(firsts[at]))) break;
    asked_.push_back({at, jobs.add(job_for(firsts[at]))});
  }
  return true;
}

void AdjustedRound::take(ProteinJobs& jobs) {
  const auto setting = [&] { return std::tuple(section_, shared_.value().matrices, is_unmasked_); };
  for (const auto asked_in = setting(); const auto [start, result] : asked_) {
    if (!find_next() || setting() != asked_in || next_ - 1 < start) return;
    if (next_ - 1 == start) accept(jobs.sides(result));
  }
}

/// Of an earlier one that is as good. With different matrices, one alignment can come out with different
/// ends.
bool AdjustedRound::is_repeat(const FramedAlignment& found) const {
  const auto repeats = [&](const FramedAlignment& earlier) {
    const auto follows = [&](Point point, Point edge) {
      return point.diagonal() == edge.diagonal() &&
             contains(earlier, {.score = found.score, .begin = point, .end = point});
    };
    if (found.frames() != earlier.frames()) return false;
    if (shared_.value().matrices == 1) return found.score <= earlier.score && share_an_end(found, earlier);
    return follows(found.begin, earlier.begin) || follows(found.end, earlier.end);
  };
  return std::ranges::any_of(near_, repeats);
}

void AdjustedRound::accept(const kernels::BothSides& sides) {
  const FramedAlignment& first = *std::exchange(first_, nullptr);
  FramedAlignment found{moved(join(sides, fine(scoring_.statistics.gaps())), shared_.value().letters.origin),
                        first.query, first.subject_frame,
                        sides.is_refitted ? Adjustment::kRefitted : Adjustment::kScaled};
  if (first.is_optimum) {
    add_better(near_, std::move(found));
  } else if (!is_repeat(found)) {
    std::erase_if(near_, [&](const FramedAlignment& a) {
      return a.frames() == found.frames() && share_an_end(a, found);
    });
    near_.push_back(std::move(found));
  }
}

}  // namespace shardblast
