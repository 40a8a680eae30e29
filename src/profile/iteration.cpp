#include "profile/iteration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/together.hpp"
#include "kernels/common/stopwatch.hpp"
#include "msa/method.hpp"
#include "profile/alignment_file.hpp"
#include "profile/query_set.hpp"
#include "protein/setup.hpp"
#include "search/first_cut.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

class PsiMethod final : public RoundsMethod {
 public:
  PsiMethod(const PssmMaker& maker, double pseudocount) : maker_(maker), pseudocount_(pseudocount) {}

  [[nodiscard]] Pssm make_profile(Letters query, Stack stack) const override {
    return maker_.make(query, std::move(stack), pseudocount_);
  }

 private:
  const PssmMaker& maker_;
  double pseudocount_;
};

/// Rank 0's part: from the input to sets of queries, and from those to the output.
class Director {
 public:
  Director(const Equipment& with, const SearchJob& job, const RoundsInput& input)
      : with_(with),
        job_(job),
        input_(input),
        options_(input.reported.profile.value()),
        scoring_(make_protein_scoring(input.reported, 1)),
        maker_(scoring_.profiles.value()),
        saved_(options_, maker_.scorer(), scoring_.statistics.gaps()),
        method_(options_.msa ? make_msa_method(*options_.msa, input.take_msa, maker_, input.database)
                             : std::make_unique<PsiMethod>(maker_, options_.pseudocount)) {
    if (reader_ == nullptr && input.queries.parts > 1)
      fail(Fault::kInput, "-query_part cannot go with -in_msa or -in_pssm, which give one query");
  }

  /// Null at the end.
  QuerySet* next_set(RunRecord& run) {
    set_.reset();
    before_ = after_;
    QueryBatch queries = reader_ != nullptr ? read_sequences(*reader_) : read_profile();
    after_.share = reader_ != nullptr ? reader_->share_read() : 1;
    for (const Query& query : queries) after_.letters += query.letters.size();
    if (queries.empty()) return nullptr;
    run.queries += queries.size();
    return &set_.emplace(std::move(queries), input_.reported, *method_, saved_, with_.memory);
  }

  /// Profiles first, as a checkpoint takes the text for the sign that all is done.
  void report_set(RunRecord& run) {
    saved_.write(false);
    set_.value().report(job_.write);
    run.query_letters = after_.letters;
    show_progress(1);
  }

  void finish(RunRecord& run) {
    saved_.write(true);
    run.queries_in_file = reader_ != nullptr ? reader_->queries_read() : 1;
  }

  void show_progress(double share_of_set) const {
    std::optional<double> share = after_.share;
    if (share) share = std::lerp(before_.share.value_or(0), *share, share_of_set);
    const auto letters = static_cast<double>(after_.letters - before_.letters);
    job_.control.on_progress({share, before_.letters + static_cast<std::uint64_t>(share_of_set * letters)});
  }

 private:
  /// A few batches, so that the steps of a round overlap, and a checkpoint is never far behind.
  QueryBatch read_sequences(QuerySource& reader) const {
    constexpr std::uint64_t kBatches = 4;
    const std::uint64_t room = with_.memory.host_bytes / 16;
    const std::uint64_t per_query = 1024 + sizeof(std::uint64_t) * job_.settings.max_target_seqs;
    QueryBatch queries =
        reader.next(std::min(kBatches * with_.groups.count() * job_.batching.limits.most_letters,
                             2 * room / kBytesPerProfileLetter),
                    room / per_query + 1);
    std::ranges::for_each(reader.take_warnings(), job_.notify);
    return queries;
  }

  QueryBatch read_profile() {
    if (input_.first_query > 0 || after_.letters > 0) return {};
    const TextSource source(input_.queries.file, input_.queries.text);
    const std::uint64_t longest =
        std::min<std::uint64_t>(job_.batching.limits.longest_query, kLongestProtein);
    Pssm pssm;
    if (options_.queries == QueryKind::kPssm) {
      pssm = read_pssm(source, maker_.scorer(), longest);
      warn_without_frequencies(pssm);
    } else {
      StackedAlignment alignment =
          read_alignment(source, options_.msa_master_idx, with_.memory.one_query_bytes / 2);
      if (alignment.query.size() > longest) {
        fail(Fault::kMemory, "{}: a query of over {} letters does not fit; raise -gpu_memory or -host_memory",
             source.path.string(), longest);
      }
      // As in BLAST+, -pseudocount is only for the profiles of hits.
      pssm = maker_.make(alignment.query, std::move(alignment.stack), 0, !options_.ignore_msa_master);
      pssm.title = std::move(alignment.title);
    }
    saved_.offer(pssm, 0, 0, {});
    return {{.length = pssm.letters.size(),
             .title = pssm.title,
             .letters = pssm.letters,
             .profile = std::move(pssm.profile)}};
  }

  void warn_without_frequencies(const Pssm& pssm) const {
    const auto is_zero = [](const ResidueVector& frequencies) { return frequencies == ResidueVector{}; };
    if (scoring_.adjuster && std::ranges::all_of(pssm.profile.frequencies, is_zero)) {
      job_.notify(
          "warning: the PSSM has no freqRatios, so composition statistics align with the plain matrix; "
          "-comp_based_stats 0 uses its scores");
    }
  }

  const Equipment& with_;
  const SearchJob& job_;
  const RoundsInput& input_;
  const ProfileOptions& options_;
  ProteinScoring scoring_;
  PssmMaker maker_;
  SavedPssms saved_;
  std::unique_ptr<RoundsMethod> method_;
  QuerySource* reader_ = job_.reader;
  std::optional<QuerySet> set_;
  ReadMark before_;
  ReadMark after_;
};

bool on_any_rank(World& world, bool condition) { return world.least(condition ? 0 : 1) == 0; }

/// On all ranks together; only rank 0 has a director and a set. False if it was cancelled.
bool search_set(Equipment& with, const SearchJob& job, const Director* director, QuerySet* set,
                RankRecord& record, RunRecord& run) {
  constexpr std::uint32_t kUsualRounds = 5;
  const std::uint32_t asked = job.settings.profile.value().num_iterations;
  for (double done = 0; on_any_rank(with.world, set != nullptr && set->start_round()); ++done) {
    Control control = job.control;
    control.should_stop = [] { return false; };
    control.on_progress = [&](const SearchProgress& now) {
      director->show_progress(
          std::min(1.0, (done + now.share.value_or(0)) / (asked == 0 ? kUsualRounds : asked)));
    };
    const RunRecord round =
        run_search(with,
                   {.settings = job.settings,
                    .engine = job.engine,
                    .batching = job.batching,
                    .reader = set,
                    .write = [&](std::span<const QueryHits> results) { set->take(results); },
                    .writes_beside = true,
                    .notify = job.notify,
                    .control = control},
                   record);
    run.batches += round.batches;
    if (round.stopped) return false;
  }
  return true;
}

}  // namespace

Settings settings_of_rounds(Settings reported) {
  if (!reported.profile || reported.program != Program::kBlastp) return reported;
  reported.aligned_rows = true;
  if (reported.profile->msa) return reported;
  // BLAST+'s preliminary list.
  const std::uint32_t k = reported.max_target_seqs;
  reported.max_target_seqs = reported.comp_based_stats == CompositionMode::kOff
                                 ? std::min(std::max(2 * k, 10U), k + 50)
                                 : std::max(1050U, 2 * k + 50);
  return reported;
}

RunRecord run_rounds(Equipment& equipment, const SearchJob& job, const RoundsInput& input,
                     RankRecord& record) {
  World& world = equipment.world;
  const auto on_root = [&](double& seconds, const std::function<void()>& step) {
    const Stopwatch watch;
    together(world, [&] {
      if (world.is_root()) step();
    });
    seconds += watch.seconds();
  };
  RunRecord run;
  std::unique_ptr<Director> director;
  on_root(record.seconds.start, [&] { director = std::make_unique<Director>(equipment, job, input); });
  while (true) {
    QuerySet* set = nullptr;
    RunRecord with_set = run;
    on_root(record.seconds.read_queries, [&] { set = director->next_set(with_set); });
    if (!on_any_rank(world, set != nullptr)) break;
    run.stopped = on_any_rank(world, job.control.should_stop()) ||
                  !search_set(equipment, job, director.get(), set, record, with_set);
    if (run.stopped) return run;
    run = with_set;
    on_root(record.seconds.write, [&] { director->report_set(run); });
  }
  on_root(record.seconds.write, [&] { director->finish(run); });
  return run;
}

}  // namespace shardblast
