#include "protein/adjusted_round.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "align/hsp_rules.hpp"
#include "protein/near_identity.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"

namespace shardblast {
namespace {

/// Masks a subject before a matrix is adjusted to it.
constexpr SegOptions kSubjectSeg{.window = 10, .low = 1.8, .high = 2.1};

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
      masked(letters.subject.begin(), letters.subject.end()) {
  const std::vector<Interval> regions = find_seg_regions(letters.subject, kSubjectSeg);
  mask(masked, regions, residue('X'));
  has_masks = !regions.empty();
}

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

std::optional<MatrixJob> AdjustedRound::advance() {
  while ((first_ = next_first()) != nullptr) {
    Shared& shared = shared_ ? *shared_ : shared_.emplace(sections_[section_], *pair_.subject);
    const Letters query = shared.letters.query.letters;
    const Alignment start = shared.local(*first_);
    const bool is_dense = scores_like_identity(start, query.size(), scoring_.statistics.gapped());
    if (is_dense && !shared.is_identical.has_value()) {
      shared.is_identical = is_near_identical(shared.local(sections_[section_].alignments.front()), query,
                                              shared.letters.subject);
    }
    subject_ = is_dense && shared.is_identical.value() ? shared.letters.subject : Letters(shared.masked);
    // With a protein for subject, the best alignment's matrix serves the section, unless the masking may
    // differ.
    const bool keeps_matrix =
        first_->subject_frame == 0 && shared.matrices > 0 &&
        (is_dense == shared.was_dense || !(shared.has_masks || shared.is_identical.value_or(false)));
    if (keeps_matrix) {
      shared.was_dense = is_dense;
      return std::nullopt;
    }
    const auto [query_frame, subject_frame] = first_->frames();
    const MatrixJob job{&scoring_.adjuster.value(),
                        composition_of(query, query_frame, start.begin.query, start.end.query),
                        composition_of(subject_, subject_frame, start.begin.subject, start.end.subject)};
    if (job.query.residues == 0 || job.subject.residues == 0) continue;
    shared.was_dense = is_dense;
    return job;
  }
  return std::nullopt;
}

void AdjustedRound::take(const AdjustedMatrix& matrix) {
  matrix_ = matrix;
  ++shared_.value().matrices;
}

std::optional<AnchorJob> AdjustedRound::extension_job() const {
  if (first_ == nullptr) return std::nullopt;
  const Shared& shared = shared_.value();
  const GapCosts gaps = scoring_.statistics.gaps();
  // So wide a drop stands for Smith-Waterman with the adjusted matrix.
  constexpr double kOptimumsBits = 100;
  const double least_bits = first_->is_optimum && scoring_.seeks_every_optimum ? kOptimumsBits : 0;
  return AnchorJob{{shared.letters.query.letters, &matrix_.scores},
                   subject_,
                   {kFineScale * gaps.open, kFineScale * gaps.extend},
                   scoring_.x_drop(std::max(scoring_.drops.final, least_bits), kFineScale),
                   shared.local(*first_).seed,
                   Detail::kPath};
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

void AdjustedRound::take(Alignment local) {
  FramedAlignment found{moved(std::move(local), shared_.value().letters.origin), first_->query,
                        first_->subject_frame, matrix_.adjustment};
  if (first_->is_optimum) {
    add_better(near_, std::move(found));
  } else if (!is_repeat(found)) {
    std::erase_if(near_, [&](const FramedAlignment& a) {
      return a.frames() == found.frames() && share_an_end(a, found);
    });
    near_.push_back(std::move(found));
  }
}

}  // namespace shardblast
