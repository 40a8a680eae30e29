#include "python/core/objects.hpp"

#include <utility>

#include "sequence/alphabet.hpp"

namespace shardblast::python {
namespace {

namespace nb = nanobind;

/// Each takes its fields in the order of _results.py.
class ResultClasses {
 public:
  [[nodiscard]] nb::object make(const Hsp& hsp) const {
    return hsp_(hsp.score, hsp.bit_score, hsp.evalue, hsp.query_start, hsp.query_end, hsp.subject_start,
                hsp.subject_end, hsp.query_frame, hsp.subject_frame, hsp.length, hsp.identities,
                hsp.positives, hsp.gaps, hsp.gap_opens, to_text(hsp.query_row), to_text(hsp.subject_row));
  }

  [[nodiscard]] nb::object make(const Hit& hit) const {
    nb::list hsps;
    for (const Hsp& hsp : hit.hsps) hsps.append(make(hsp));
    return hit_(to_text(identifier(hit.title)), to_text(hit.title), hit.ordinal, hit.length, hsps);
  }

  [[nodiscard]] nb::object make(const QueryResult& query) const {
    nb::list hits;
    for (const Hit& hit : query.hits) hits.append(make(hit));
    return query_(to_text(identifier(query.title)), to_text(query.title), query.ordinal, query.length, hits,
                  query.round.number, query.round.has_converged);
  }

 private:
  nb::module_ module_ = nb::module_::import_("shardblast._results");
  nb::object hsp_ = module_.attr("Hsp");
  nb::object hit_ = module_.attr("Hit");
  nb::object query_ = module_.attr("QueryResult");
};

}  // namespace

nb::str to_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

nb::list to_objects(std::vector<QueryResult> results, const std::stop_token& cancel) {
  const ResultClasses classes;
  nb::list objects;
  for (QueryResult& result : results) {
    if (cancel.stop_requested()) break;
    objects.append(classes.make(std::exchange(result, {})));
  }
  return objects;
}

void set_python_error(const Error& error) {
  const nb::object classes = nb::module_::import_("shardblast._errors").attr("BY_EXIT_STATUS");
  const nb::object kind = classes[nb::int_(static_cast<int>(error.fault()))];
  PyErr_SetObject(kind.ptr(), to_text(error.what()).ptr());
}

}  // namespace shardblast::python
