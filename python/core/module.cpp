// shardblast._core, whose interface is in _core.pyi. Names of files cross as bytes.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <iomanip>
#include <mutex>
#include <sstream>
#include <utility>

#include "database/database.hpp"
#include "python/core/keywords.hpp"
#include "python/core/objects.hpp"
#include "shardblast/shardblast.hpp"
#include "support/choice.hpp"

namespace shardblast::python {
namespace {

namespace nb = nanobind;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Keywords to_keywords(const nb::dict& given) {
  Keywords keywords;
  for (const auto [name, value] : given)
    keywords.emplace(nb::cast<std::string_view>(name), view_of(nb::cast<nb::bytes>(value)));
  return keywords;
}

nb::list describe(const std::vector<cli::FlagGroup>& groups) {
  nb::list rows;
  for (const cli::FlagGroup& group : groups) {
    for (const cli::Flag& flag : group.flags) {
      rows.append(nb::make_tuple(to_text(group.title), to_text(flag.name), to_text(flag.value_name),
                                 to_text(flag.help), to_text(flag.fallback.value_or(""))));
    }
  }
  return rows;
}

auto without_gil(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The command; the file of queries, or with their text only its name; and the keywords.
using Search = std::tuple<std::string_view, nb::bytes, std::optional<nb::bytes>, nb::dict>;

/// For one thread at a time.
class OpenDatabase {
 public:
  OpenDatabase(const nb::bytes& names, std::optional<std::string_view> dbtype, const nb::dict& keywords) {
    cli::SearchRequest request;
    cli::take_flags(opening_flags(request), to_keywords(keywords));
    request.run.notify = [this](std::string_view line) { warn(line); };
    Subjects subjects{.name = view_of(names),
                      .db_soft_mask = request.filter.db_soft_mask,
                      .db_hard_mask = request.filter.db_hard_mask};
    if (dbtype) {
      subjects.molecule = choose<Molecule>("dbtype", *dbtype,
                                           {{"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
    }
    searcher_ = without_gil([&] {
      pin_names(subjects);
      return std::make_unique<Searcher>(subjects, request.run);
    });
  }

  void close() {
    without_gil([&] { searcher_.reset(); });
  }

  [[nodiscard]] nb::tuple facts() const {
    const DatabaseFacts facts = searcher_->database();
    return nb::make_tuple(to_text(facts.title), facts.molecule == Molecule::kProtein ? "prot" : "nucl",
                          facts.sequences, facts.letters);
  }

  [[nodiscard]] nb::list remarks() const { return to_list(searcher_->remarks()); }

  nb::list search(const Search& search, bool aligned_rows, const std::stop_source& cancel) {
    cli::SearchRequest request = read(search, Answer::kObjects);
    request.options.aligned_rows = aligned_rows;
    std::vector<QueryResult> results;
    without_gil([&] {
      searcher_->search(request.queries, request.options,
                        [&](const QueryResult& result) { results.push_back(result); },
                        {.cancel = cancel.get_token()});
    });
    return to_objects(std::move(results), cancel.get_token());
  }

  nb::str report(const Search& search, const std::stop_source& cancel) {
    const cli::SearchRequest request = read(search, Answer::kText);
    StringWriter writer;
    without_gil([&] {
      searcher_->search(request.queries, request.options, request.format, writer,
                        {.cancel = cancel.get_token()});
    });
    return to_text(writer.text());
  }

  nb::list take_warnings() {
    const std::scoped_lock lock(warning_);
    return to_list(std::exchange(warnings_, {}));
  }

 private:
  static nb::list to_list(const std::vector<std::string>& lines) {
    nb::list list;
    for (const std::string& line : lines) list.append(to_text(line));
    return list;
  }

  /// The process may change its folder while the database is open.
  void pin_names(Subjects& subjects) {
    const Database database(subjects.name, subjects.molecule, [](std::string_view) {});
    std::ostringstream names;
    for (const std::filesystem::path& name : database.given_names()) {
      if (names.tellp() > 0) names << ' ';
      const std::string whole = std::filesystem::absolute(name);
      whole.find_first_of(" \t\n\v\f\r") == std::string::npos ? names << whole : names << std::quoted(whole);
    }
    subjects.name = names.str();
    for (const std::filesystem::path& file : database.files())
      files_.push_back(std::filesystem::absolute(file));
  }

  /// From any of a search's threads.
  void warn(std::string_view line) {
    const std::scoped_lock lock(warning_);
    warnings_.emplace_back(line);
  }

  cli::SearchRequest read(const Search& search, Answer answer) {
    take_warnings();  // those of a search that failed
    const auto& [command, file, text, keywords] = search;
    cli::SearchRequest request = request_of(command);
    request.queries = {.file = view_of(file)};
    if (text) request.queries.text = view_of(*text);
    take_search_keywords(request, answer, to_keywords(keywords), files_);
    for (const std::string& note : request.notes) warn(note);
    return request;
  }

  std::mutex warning_;
  std::vector<std::string> warnings_;
  std::vector<std::filesystem::path> files_;
  std::unique_ptr<Searcher> searcher_;
};

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_python_error(error);
  } catch (const std::bad_alloc&) {
    set_python_error(
        Error(Fault::kMemory, "out of memory; lower host_memory, or search fewer queries at once"));
  }
}

void define(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::register_exception_translator(translate_error);
  module.attr("version") = version();

  module.def("opening_keywords", [] {
    cli::SearchRequest request;
    return describe(opening_flags(request));
  });
  module.def("search_keywords", [](std::string_view command, bool gives_text) {
    cli::SearchRequest request = request_of(command);
    return describe(searching_flags(request, gives_text ? Answer::kText : Answer::kObjects));
  });

  nb::class_<std::stop_source>(module, "Cancel").def(nb::init()).def("request", [](std::stop_source& cancel) {
    cancel.request_stop();
  });
  nb::class_<OpenDatabase>(module, "OpenDatabase")
      .def(nb::init<const nb::bytes&, std::optional<std::string_view>, const nb::dict&>(), "names"_a,
           "dbtype"_a.none(), "keywords"_a)
      .def("close", &OpenDatabase::close)
      .def("facts", &OpenDatabase::facts)
      .def("remarks", &OpenDatabase::remarks)
      .def("search", &OpenDatabase::search)
      .def("report", &OpenDatabase::report)
      .def("take_warnings", &OpenDatabase::take_warnings);
}

}  // namespace
}  // namespace shardblast::python

// NOLINTNEXTLINE: names and casts of Python's own
NB_MODULE(_core, module) { shardblast::python::define(module); }
