#pragma once

#include <array>
#include <string_view>

#include "shardblast/options.hpp"

namespace shardblast {

struct ProgramTraits {
  Program program;
  std::string_view name;
  Molecule queries;
  Molecule subjects;

  [[nodiscard]] constexpr bool translates_queries() const {
    return queries == Molecule::kNucleotide && program != Program::kBlastn;
  }
  [[nodiscard]] constexpr bool translates_subjects() const {
    return subjects == Molecule::kNucleotide && program != Program::kBlastn;
  }
};

inline constexpr std::array<ProgramTraits, 5> kPrograms{{
    {Program::kBlastp, "blastp", Molecule::kProtein, Molecule::kProtein},
    {Program::kBlastn, "blastn", Molecule::kNucleotide, Molecule::kNucleotide},
    {Program::kBlastx, "blastx", Molecule::kNucleotide, Molecule::kProtein},
    {Program::kTblastn, "tblastn", Molecule::kProtein, Molecule::kNucleotide},
    {Program::kTblastx, "tblastx", Molecule::kNucleotide, Molecule::kNucleotide},
}};

constexpr const ProgramTraits& traits_of(Program program) {
  return kPrograms.at(static_cast<std::size_t>(program));
}

}  // namespace shardblast
