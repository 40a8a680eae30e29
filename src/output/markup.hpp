// What the formats in XML, HTML, JSON and ASN.1 share.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace shardblast {

inline constexpr std::string_view kXml2Namespace = R"(xmlns="http://www.ncbi.nlm.nih.gov")";
inline constexpr std::string_view kXml2Instance = R"(xmlns:xs="http://www.w3.org/2001/XMLSchema-instance")";
inline constexpr std::string_view kXml2Schema =
    R"(xs:schemaLocation="http://www.ncbi.nlm.nih.gov )"
    R"(http://www.ncbi.nlm.nih.gov/data_specs/schema_alt/NCBI_BlastOutput2.xsd")";

/// As one line of valid UTF-8, for an element or an attribute.
std::string xml_escaped(std::string_view raw);
/// For the text of an element. Line ends stay.
std::string html_escaped(std::string_view raw);
/// For a part of a URL, which then needs no quotes.
std::string percent_encoded(std::string_view raw);

/// Stands, on a line of its own, for the items of a list that may not fit in memory together.
inline constexpr std::string_view kHole = "null";

/// Appends the document, with `count` items in place of its kHole. They are indented as that is.
void add_document(std::string& text, std::string_view document, std::string_view separator, std::size_t count,
                  const std::function<std::string(std::size_t)>& item);

}  // namespace shardblast
