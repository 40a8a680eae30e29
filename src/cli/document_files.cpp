#include "cli/document_files.hpp"

#include <utility>

#include "output/markup.hpp"
#include "output/titles.hpp"
#include "support/fail.hpp"

namespace shardblast::cli {

DocumentFiles::DocumentFiles(std::filesystem::path list, FormatKind kind, Check check)
    : is_xml_(kind == FormatKind::kXml2Files), stem_(std::move(list)), check_(std::move(check)) {
  if (stem_.extension() == (is_xml_ ? ".xml" : ".json")) stem_.replace_extension();
}

std::filesystem::path DocumentFiles::path_of(std::uint64_t number) const {
  return fmt::format("{}_{}.{}", stem_.string(), number, is_xml_ ? "xml" : "json");
}

void DocumentFiles::write(std::string_view text) {
  while (!text.empty()) {
    if (!document_) {
      check_(path_of(++count_));
      document_.emplace(path_of(count_));
    }
    const std::size_t end = text.find(kEndOfDocument);
    document_.value().write(text.substr(0, end));
    if (end == std::string_view::npos) return;
    document_.value().finish();
    document_.reset();
    text.remove_prefix(end + 1);
  }
}

void DocumentFiles::write_list(const Output& out) const {
  out.write(is_xml_ ? fmt::format("<?xml version=\"1.0\"?>\n<BlastXML2\n{}\n"
                                  "xmlns:xi=\"http://www.w3.org/2003/XInclude\"\n{}\n{}>\n",
                                  kXml2Namespace, kXml2Instance, kXml2Schema)
                    : "{\n\t\"BlastJSON\": [\n");
  for (std::uint64_t number = 1; number <= count_; ++number) {
    const std::string name = path_of(number).filename();
    out.write(is_xml_
                  ? fmt::format("\t<xi:include href=\"{}\"/>\n", percent_encoded(name))
                  : fmt::format("\t\t{{\"File\": {} }}{}\n", json_string(name), number < count_ ? "," : ""));
  }
  out.write(is_xml_ ? "</BlastXML2>\n" : "\t]\n}");
}

}  // namespace shardblast::cli
