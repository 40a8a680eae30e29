// Results and errors as the objects of _results.py and _errors.py. All of this needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <stop_token>
#include <string_view>
#include <vector>

#include "shardblast/error.hpp"
#include "shardblast/results.hpp"

namespace shardblast::python {

/// Headers and file names can hold any bytes; those that are not UTF-8 become U+FFFD.
nanobind::str to_text(std::string_view bytes);

/// Frees the results as it goes, and leaves out the rest once `cancel` is requested.
nanobind::list to_objects(std::vector<QueryResult> results, const std::stop_token& cancel);

void set_python_error(const Error& error);

}  // namespace shardblast::python
