#include "shardblast/searcher.hpp"

#include <algorithm>
#include <climits>
#include <fstream>
#include <mutex>

#include "cluster/launcher.hpp"
#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "database/subject_file.hpp"
#include "kernels/common/stopwatch.hpp"
#include "msa/files.hpp"
#include "output/formats.hpp"
#include "profile/iteration.hpp"
#include "query/spool.hpp"
#include "search/delivery.hpp"
#include "search/first_cut.hpp"
#include "search/search.hpp"
#include "search/select_records.hpp"
#include "search/shared_scan.hpp"
#include "search/small_search.hpp"
#include "search/subject_part.hpp"
#include "search/summarize.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

std::unique_ptr<Database> open_database(const Subjects& subjects, const Notify& notify) {
  if (subjects.db_soft_mask && subjects.db_hard_mask)
    fail(Fault::kInput, "-db_soft_mask cannot go with -db_hard_mask");
  OpenOptions options;
  if (subjects.db_soft_mask) options.mask = {*subjects.db_soft_mask, MaskEffect::kSoft};
  if (subjects.db_hard_mask) options.mask = {*subjects.db_hard_mask, MaskEffect::kHard};
  if (!subjects.is_file) return std::make_unique<Database>(subjects.name, subjects.molecule, notify, options);
  if (options.mask)
    fail(Fault::kInput, "-db_soft_mask and -db_hard_mask need -db; for -subject, there is -lcase_masking");
  if (!subjects.molecule) fail(Fault::kInput, "a file of subjects needs Subjects::molecule");
  return open_subject_file(subjects.name, *subjects.molecule, notify, subjects.lcase_masking);
}

/// Hosts may have copies of their own, or makedb may have run while the ranks started.
void require_one_database(World& world, const Database& database) {
  const std::string own = std::to_string(database.index().checksum());
  const std::string first = world.broadcast(own);
  together(world, [&] {
    if (own != first)
      fail(Fault::kDatabase, "{} is not the database that rank 0 has; their checksums differ",
           database.files().front().string());
  });
}

/// A Slurm job that has GPUs uses them, so that its times are theirs.
bool suits_cpu(const World& world, const RunOptions& run, std::uint64_t database_letters) {
  const auto cores = static_cast<std::uint32_t>(tbb::info::default_concurrency());
  return run.device == Device::kAuto && run.only_search && world.size() == 1 && run.gpu_map.empty() &&
         !slurm_gave_gpus() &&
         is_small(*run.only_search, database_letters, std::min(run.num_threads.value_or(cores), cores));
}

/// The batching that suits every rank.
Batching agree_on_batching(const Equipment& with, const RunOptions& run, const Engine& engine) {
  const Placement& placement = with.placement;
  const BatchLimits own =
      engine.batch_limits({with.shard->letters(), placement.gpu.has_value(), placement.threads});
  const auto least = [&](std::uint64_t value) { return with.world.least(value); };
  const std::uint64_t most_letters = least(
      std::min(run.batch_letters.value_or(own.most_letters), with.memory.batch_letters(engine.needs())));
  const bool overlaps = run.overlap.value_or(placement.all_on_gpus);
  return {.limits = {.least_letters =
                         std::min(least(run.batch_letters.value_or(own.least_letters)), most_letters),
                     .most_letters = most_letters,
                     .queries = least(with.memory.batch_queries),
                     .longest_query = least(with.memory.longest_query(engine.needs()))},
          .has_helpers = overlaps || least(placement.threads) > 1,
          .overlaps = overlaps};
}

void for_each_query(const Queries& queries, const std::function<void(const QueryReport&)>& visit) {
  SequenceReader reader({queries.file, queries.text}, Molecule::kNucleotide, LetterCase::kDrop);
  for (std::uint64_t ordinal = 0; reader.next_record(); ++ordinal) {
    std::vector<Letter> bases;
    const std::uint64_t length = reader.read_record(bases, kLongestNucleotideQuery);
    visit({ordinal, length, reader.title()});
  }
}

/// Not getrusage(), whose peak includes that of the program that started this one.
std::uint64_t peak_host_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return 0;
}

}  // namespace

class Searcher::State {
 public:
  /// A search that is set up.
  struct Plan {
    Settings settings;
    Selection selection;
    std::unique_ptr<Engine> engine;
    std::uint64_t first_query = 0;
    std::function<void(Delivery&, std::span<const QueryHits>)> write;
    std::function<FormattedQueries(Delivery&, std::span<const QueryHits>)> format;
    std::function<void(const FormattedQueries&)> write_text;
    std::function<void(const RunRecord&)> finish = [](const RunRecord&) {};
    Notify notify;
    TakeMsa take_msa;
    std::optional<QueryReader> reader;  ///< on rank 0, unless the scan is shared
  };

  State(World* ranks, Subjects given, RunOptions options)
      : world(ranks != nullptr ? *ranks : alone_), subjects(std::move(given)), run(std::move(options)) {
    const Stopwatch watch;
    together(world, [&] {
      check(run);
      if (run.query_groups > static_cast<std::uint32_t>(world.size())) {
        fail(Fault::kInput, "-query_groups {} needs as many ranks at least, and there are {}",
             run.query_groups, world.size());
      }
    });
    std::optional<GpuOpening> gpu;
    if (!suits_cpu(world, run, 0)) gpu.emplace(world, run);
    together(world, [&] {
      Threads(run.num_threads.value_or(INT_MAX)).run([&] {
        if (subjects.subject_loc && !subjects.is_file) fail(Fault::kInput, "-subject_loc needs -subject");
        database = open_database(subjects, root_notify());
        if (subjects.subject_loc)
          whole_subjects = std::exchange(database, open_subject_parts(*database, *subjects.subject_loc));
      });
    });
    require_one_database(world, *database);
    if (suits_cpu(world, run, database->index().letters())) gpu.emplace("the search is small");
    if (!gpu) gpu.emplace(world, run);
    equipment = std::make_unique<Equipment>(world, *database, run, *gpu);
    opening_seconds_ = watch.seconds();
  }

  [[nodiscard]] Notify root_notify() const {
    return world.is_root() ? run.notify : [](std::string_view) {};
  }

  /// `queries` must outlive the result.
  [[nodiscard]] SearchInputs describe_inputs(const Queries& queries, const FormatOptions& format,
                                             std::string subjects_name, const Notify& notify) const {
    return {.for_each_query = [&queries](const auto& visit) { for_each_query(queries, visit); },
            .subjects = std::move(subjects_name),
            .subjects_are_a_file = subjects.is_file,
            .taxon_names = load_taxon_names(format, *database, notify),
            .parses_deflines = format.parse_deflines,
            .shows_gis = format.show_gis,
            .whole_subjects = whole_subjects.get()};
  }

  /// `open_output` completes the plan. It is called on every rank, and must not communicate. With `shared`,
  /// that has the queries and takes the files.
  RunRecord search(const Queries& queries, const SearchOptions& options, const Control& control,
                   const std::function<void(Plan&)>& open_output, SharedScan* shared = nullptr) {
    const std::scoped_lock lock(searching_);
    RunRecord result;
    equipment->run([&] {
      const Stopwatch watch;
      Plan plan;
      plan.notify = shared != nullptr ? Notify(std::bind_front(&SharedScan::notify_all, shared)) : run.notify;
      Settings reported;
      together(world, [&] {
        plan.settings = resolve(options);
        plan.settings.subjects_have_masks = database->index().has(kHasMasks);
        require_suitable(plan.settings, *database);
      });
      plan.selection = select_records(world, *database, options.filter, run.host_memory, plan.notify);
      together(world, [&] {
        // First, as the other outputs may lie in it.
        if (world.is_root() && shared == nullptr) open_msa_folder(plan);
        open_output(plan);
      });
      // Only rank 0 knows the formats of a shared scan.
      plan.settings.aligned_rows = world.least(plan.settings.aligned_rows ? 0 : 1) == 0;
      together(world, [&] {
        reported = std::exchange(plan.settings, settings_of_rounds(plan.settings));
        plan.engine =
            make_engine(plan.settings, *database, plan.selection, *equipment->shard, equipment->memory);
        if (world.is_root() && shared == nullptr && reads_sequences(reported))
          plan.reader.emplace(queries, plan.first_query, reported);
      });
      Batching batching = agree_on_batching(*equipment, run, *plan.engine);
      batching.fails_together = shared != nullptr;
      Delivery delivery(plan.settings, *database, equipment->memory.text_bytes, equipment->placement.threads);
      if (subjects.subject_loc) delivery.place_in(*whole_subjects, subjects.subject_loc->first - 1);
      RankRecord record = start_record(watch.seconds());
      std::function<FormattedQueries(std::span<const QueryHits>)> format;
      if (plan.format) format = [&](std::span<const QueryHits> hits) { return plan.format(delivery, hits); };
      const SearchJob job{.settings = plan.settings,
                          .engine = *plan.engine,
                          .batching = batching,
                          .reader = source_of(plan, shared, batching.limits.longest_query),
                          .write = [&](std::span<const QueryHits> hits) { plan.write(delivery, hits); },
                          .format = format,
                          .write_text = plan.write_text,
                          .writes_beside = plan.format != nullptr || shared != nullptr,
                          .notify = plan.notify,
                          .control = control};
      result = options.profile
                   ? run_rounds(*equipment, job,
                                {queries, plan.first_query, reported, *database, plan.take_msa}, record)
                   : run_search(*equipment, job, record);
      finish_record(record, result);
      if (!result.stopped) plan.finish(result);
    });
    return result;
  }

 private:
  World alone_;

 public:
  World& world;
  const Subjects subjects;
  const RunOptions run;
  std::unique_ptr<Database> database;
  std::unique_ptr<Database> whole_subjects;  ///< if `database` holds only -subject_loc
  std::unique_ptr<Equipment> equipment;

 private:
  static void open_msa_folder(Plan& plan) {
    const std::optional<ProfileOptions>& profile = plan.settings.profile;
    if (!profile || !profile->msa) return;
    create_msa_folder(profile->msa->out);
    plan.take_msa = std::bind_front(
        &MsaFolder::write, MsaFolder(profile->msa->out, profile->msa->msa_format, profile->before_writing));
  }

  QuerySource* source_of(Plan& plan, SharedScan* shared, std::uint64_t longest_query) const {
    if (!world.is_root() || !reads_sequences(plan.settings)) return nullptr;
    if (shared != nullptr) {
      shared->limit_length(longest_query);
      return shared;
    }
    plan.reader.value().limit_length(longest_query);
    return &plan.reader.value();
  }

  /// The counts of bytes start as those of earlier searches, which finish_record() takes away.
  RankRecord start_record(double seconds) {
    const Equipment& with = *equipment;
    return {.host = World::host(),
            .device = with.backend->description(),
            .threads = with.placement.threads,
            .slabs = with.shard->slabs(),
            .resident = with.memory.resident,
            .letters = with.shard->letters(),
            .merge_bytes = with.merger->bytes_summed(),
            .sent_bytes = world.bytes_sent(),
            .loaded_bytes = with.shard->bytes_loaded(),
            .seconds = {.start = seconds + std::exchange(opening_seconds_, 0)}};
  }

  void finish_record(RankRecord& record, RunRecord& result) const {
    const Equipment& with = *equipment;
    record.merge_bytes = with.merger->bytes_summed() - record.merge_bytes;
    record.sent_bytes = world.bytes_sent() - record.sent_bytes;
    record.loaded_bytes = with.shard->bytes_loaded() - record.loaded_bytes;
    record.peak_host_bytes = peak_host_bytes();
    record.peak_gpu_bytes = with.backend->peak_device_bytes();
    result.merge = with.merger->transport();
    for (const std::string& message : world.gather(pack(record)))
      result.ranks.push_back(unpack<RankRecord>(message));
  }

  double opening_seconds_ = 0;
  std::mutex searching_;
};

Searcher::Searcher(const Subjects& subjects, const RunOptions& run)
    : state_(std::make_unique<State>(nullptr, subjects, run)) {}
Searcher::Searcher(World& world, const Subjects& subjects, const RunOptions& run)
    : state_(std::make_unique<State>(&world, subjects, run)) {}
Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

DatabaseFacts Searcher::database() const {
  const Index& index = state_->database->index();
  return {index.molecule,  index.title,         index.records(),
          index.letters(), index.chunks.size(), index.checksum()};
}

std::vector<std::string> Searcher::remarks() const {
  std::vector<std::string> remarks{state_->equipment->placement.remark, state_->equipment->merger->remark()};
  std::erase(remarks, "");
  return remarks;
}

RunRecord Searcher::search(const Queries& queries, const SearchOptions& options,
                           const std::function<void(const QueryResult&)>& on_result, const Control& control) {
  return state_->search(queries, options, control, [&](State::Plan& plan) {
    plan.write = [&](Delivery& delivery, std::span<const QueryHits> hits) {
      delivery.hand_over(hits, on_result);
    };
  });
}

RunRecord Searcher::search(const Queries& queries, const SearchOptions& options, const FormatOptions& format,
                           Writer& writer, const Control& control) {
  const Database& database = *state_->database;
  const bool is_root = state_->world.is_root();
  std::unique_ptr<Format> formatter;
  std::optional<TemporaryFolder> spool_folder;
  Queries source = queries;
  const auto open_output = [&](State::Plan& plan) {
    if (is_root && lists_queries(format.outfmt)) source = spool(queries, spool_folder);
    const SearchInputs inputs =
        state_->describe_inputs(source, format, state_->subjects.name, state_->root_notify());
    formatter =
        make_format(format, plan.settings.program,
                    summarize_search(plan.settings, database, plan.selection, inputs), state_->root_notify());
    plan.settings.aligned_rows = formatter->needs_aligned_rows();
    plan.settings.query_masks = formatter->shows_masks();
    plan.format = [&](Delivery& delivery, std::span<const QueryHits> hits) {
      FormattedQueries formatted{.end_query = hits.back().query.ordinal + 1};
      delivery.write(hits, *formatter, [&](std::string_view text) { formatted.text += text; });
      return formatted;
    };
    plan.write_text = [&](const FormattedQueries& formatted) {
      writer.write(formatted.text);
      writer.reached(formatted.end_query);
    };
    plan.write = [&](Delivery& delivery, std::span<const QueryHits> hits) {
      delivery.write(hits, *formatter, [&](std::string_view text) { writer.write(text); });
      writer.reached(hits.back().query.ordinal + 1);
    };
    if (!is_root) return;
    // The first part has the header and the last the footer, so that parts concatenate to the whole.
    const std::string header = queries.part == 1 ? formatter->header() : "";
    ResultStart start{header, files_with_taxonomy(format.taxonomy, database)};
    start.filter_checksum = plan.selection.checksum();
    // Earlier checkpoints of format 15 have no such checksum.
    if (inputs.taxon_names && format_kind(format.outfmt, options.program) != FormatKind::kJson)
      start.taxon_names_checksum = inputs.taxon_names->checksum();
    plan.first_query = writer.start(start);
    plan.finish = [&](const RunRecord& record) {
      writer.finish(queries.part == queries.parts ? formatter->footer(record.queries_in_file) : "");
    };
  };
  return state_->search(source, options, control, open_output);
}

RunRecord SharedSearch::run(Searcher& searcher, std::span<Participant* const> participants,
                            const SearchOptions& options, const Control& control) {
  Searcher::State& state = *searcher.state_;
  SharedScan shared(participants);
  const auto open_output = [&](Searcher::State::Plan& plan) {
    shared.open(plan.settings, [&](const Participant& own, const Notify& notify) {
      const SearchInputs inputs =
          state.describe_inputs(own.queries(), own.format(), own.database_name(), notify);
      return make_format(own.format(), options.program,
                         summarize_search(plan.settings, *state.database, plan.selection, inputs), notify);
    });
    // What is left to say is advice for very many queries, which none of several may have.
    if (participants.size() > 1) plan.notify = [](std::string_view) {};
    plan.write = std::bind_front(&SharedScan::write, &shared);
    plan.take_msa = std::bind_front(&SharedScan::take, &shared);
    plan.finish = [&](const RunRecord&) { shared.finish(); };
  };
  // A profile or an alignment is read from here, and is never one of several.
  const Queries first = participants.empty() ? Queries() : participants.front()->queries();
  return state.search(first, options, control, open_output, &shared);
}

}  // namespace shardblast
