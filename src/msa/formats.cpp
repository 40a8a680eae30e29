#include "msa/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "output/query_names.hpp"
#include "output/titles.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kFirstChainName = 101;  // as ColabFold counts

/// No predictor takes a stop.
std::string without_stops(std::string row) {
  std::ranges::replace(row, '*', 'X');
  return row;
}

std::string query_text(const MsaChain& chain) { return without_stops(decode(chain.query)); }

/// Insertions are in lower case. Without a row, all gaps.
std::string a3m_text(const MsaChain& chain, const MsaRow* row) {
  std::string text(row == nullptr ? chain.query.size() : row->hsp.query_start - 1, '-');
  if (row == nullptr) return text;
  const std::string letters = without_stops(row->hsp.subject_row);
  for (std::size_t at = 0; at < letters.size(); ++at)
    text += row->hsp.query_row[at] == '-' ? static_cast<char>(std::tolower(letters[at])) : letters[at];
  return text.append(chain.query.size() - row->hsp.query_end, '-');
}

struct Line {
  std::string name;
  std::string_view description;
  std::string text;
};

/// `describe(chain)` gives each chain's name and text.
Line joined(const Msa& msa, const auto& describe) {
  Line line;
  for (std::size_t at = 0; at < msa.chains.size(); ++at) {
    const auto [name, text] = describe(at);
    line.name.append(at > 0 ? "\t" : "").append(name);
    line.text += text;
  }
  return line;
}

bool is_complex(const Msa& msa) { return msa.chains.size() > 1 || msa.chains.front().copies > 1; }

/// In the file's order, from the query on.
void for_each_line(const Msa& msa, const std::function<void(const Line&)>& visit) {
  if (is_complex(msa)) {
    visit(joined(msa, [&](std::size_t at) {
      return std::pair(std::to_string(kFirstChainName + at), query_text(msa.chains[at]));
    }));
  } else {
    const std::string_view name = identifier(msa.title);
    const std::string description = one_line(msa.title.substr(std::min(name.size() + 1, msa.title.size())));
    visit({name.empty() ? numbered_query(msa.ordinal) : one_line(name), description,
           query_text(msa.chains.front())});
  }
  for (const PairedRow& rows : msa.paired) {
    visit(joined(msa, [&](std::size_t at) {
      return std::pair(rows[at] != nullptr ? rows[at]->name : "none", a3m_text(msa.chains[at], rows[at]));
    }));
  }
  std::size_t after = 0;
  for (const MsaChain& chain : msa.chains) after += chain.query.size();
  for (std::size_t at = 0, before = 0; at < msa.chains.size(); before += msa.chains[at++].query.size()) {
    const MsaChain& chain = msa.chains[at];
    after -= chain.query.size();
    const auto padded = [&](const std::string& text) {
      return fmt::format("{0:-<{1}}{2}{0:-<{3}}", "", before, text, after);
    };
    if (msa.chains.size() > 1) visit({std::to_string(kFirstChainName + at), "", padded(query_text(chain))});
    for (const MsaRow* row : chain.kept) visit({row->name, row->description, padded(a3m_text(chain, row))});
  }
}

/// Calls `visit(column, its symbol, the insertion after it)`.
void for_each_column(std::string_view text, const auto& visit) {
  for (std::size_t at = 0, column = 0; at < text.size(); ++column) {
    std::size_t end = at + 1;
    while (end < text.size() && text[end] >= 'a') ++end;
    visit(column, text[at], text.substr(at + 1, end - at - 1));
    at = end;
  }
}

/// One word that is neither markup nor another row's name, as rows of one name would be joined.
std::string stockholm_name(std::string name, std::map<std::string, int>& uses) {
  std::ranges::replace(name, '\t', '+');
  std::ranges::replace_if(name, [](char c) { return c <= ' ' || c > '~'; }, '_');
  if (name.starts_with('#') || name.starts_with('/')) name = fmt::format("_{}", name);
  std::string unique = name;
  while (!uses.emplace(unique, 1).second) unique = fmt::format("{}.{}", name, ++uses[name]);
  return unique;
}

}  // namespace

void write_a3m(const Msa& msa, const TakeText& write) {
  if (is_complex(msa)) {
    std::vector<std::size_t> lengths;
    std::vector<std::uint32_t> copies;
    for (const MsaChain& chain : msa.chains) {
      lengths.push_back(chain.query.size());
      copies.push_back(chain.copies);
    }
    write(fmt::format("#{}\t{}\n", fmt::join(lengths, ","), fmt::join(copies, ",")));
  }
  for_each_line(msa, [&](const Line& line) {
    const std::string title =
        fmt::format("{}{}{}", line.name, line.description.empty() ? "" : " ", line.description);
    write(fmt::format(">{}\n{}\n", valid_utf8(title), line.text));
  });
}

void write_stockholm(const Msa& msa, const TakeText& write) {
  constexpr std::string_view kReference = "#=GC RF";
  std::vector<std::size_t> inserted;  // at most, after each column
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  std::size_t margin = kReference.size();
  write("# STOCKHOLM 1.0\n\n");
  for_each_line(msa, [&](const Line& line) {
    if (names.empty()) inserted.resize(line.text.size());
    for_each_column(line.text, [&](std::size_t column, char, std::string_view insertion) {
      inserted[column] = std::max(inserted[column], insertion.size());
    });
    margin = std::max(margin, names.emplace_back(stockholm_name(line.name, uses)).size());
    if (!line.description.empty())
      write(fmt::format("#=GS {} DE {}\n", names.back(), valid_utf8(std::string(line.description))));
  });
  write("\n");
  // AlphaFold would take a '.' in the query's row for a column of the query.
  for_each_line(msa, [&, name = names.begin()](const Line& line) mutable {
    std::string text = fmt::format("{:{}} ", *name++, margin);
    for_each_column(line.text, [&](std::size_t column, char symbol, std::string_view insertion) {
      text += symbol;
      for (const char letter : insertion) text += static_cast<char>(std::toupper(letter));
      text.append(inserted[column] - insertion.size(), '-');
    });
    write(text + '\n');
  });
  std::string text = fmt::format("{:{}} ", kReference, margin);
  for (const std::size_t count : inserted) text.append("x").append(count, '.');
  write(text + "\n//\n");
}

void write_paired_rows(const Msa& msa, std::size_t chain, const TakeText& write) {
  for (const PairedRow& rows : msa.paired) {
    const MsaRow* row = rows.at(chain);
    write(fmt::format(">{}\n{}\n", row != nullptr ? valid_utf8(row->name) : "none",
                      a3m_text(msa.chains[chain], row)));
  }
}

void write_keyed_csv(const Msa& msa, std::size_t chain, const TakeText& write) {
  const MsaChain& own = msa.chains[chain];
  write(fmt::format("key,sequence\n0,{}\n", query_text(own)));
  std::vector<const MsaRow*> paired;
  for (const PairedRow& rows : msa.paired) {
    paired.push_back(rows[chain]);
    if (rows[chain] != nullptr) write(fmt::format("{},{}\n", paired.size(), a3m_text(own, rows[chain])));
  }
  std::ranges::sort(paired);
  for (const MsaRow* row : own.kept) {
    if (!std::ranges::binary_search(paired, row)) write(fmt::format("-1,{}\n", a3m_text(own, row)));
  }
}

}  // namespace shardblast
