#include "output/numbers.hpp"

#include <fmt/format.h>

#include <cstdint>

namespace shardblast {

std::string format_evalue(double evalue) {
  if (reported_evalue(evalue) == 0) return "0.0";
  if (evalue < 0.0009) return fmt::format("{:.2e}", evalue);
  if (evalue < 0.1) return fmt::format("{:.3f}", evalue);
  if (evalue < 1) return fmt::format("{:.2f}", evalue);
  return evalue < 10 ? fmt::format("{:.1f}", evalue) : fmt::format("{:.0f}", evalue);
}

std::string format_short_evalue(double evalue) {
  return reported_evalue(evalue) > 0 && evalue < 0.0009 ? fmt::format("{:.0e}", evalue)
                                                        : format_evalue(evalue);
}

std::string format_bit_score(double bits) {
  if (bits > 99999) return fmt::format("{:.3e}", bits);
  return bits > 99.9 ? fmt::format("{:3}", static_cast<std::int64_t>(bits)) : fmt::format("{:4.1f}", bits);
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

}  // namespace shardblast
