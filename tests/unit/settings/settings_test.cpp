#include "settings/settings.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "shardblast/error.hpp"

namespace shardblast {
namespace {

using enum Program;

auto refuses(const std::string& cause) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause));
}

TEST(Settings, ShortTasksHaveTheirOwnDefaults) {
  EXPECT_EQ(resolve({.program = kBlastn}).evalue, 10);
  EXPECT_TRUE(resolve({.program = kBlastn}).dust);
  EXPECT_EQ(resolve({.task = "blastp-short"}).evalue, 20'000);
  const Settings primers = resolve({.program = kBlastn, .task = "blastn-short"});
  EXPECT_EQ(primers.evalue, 1000);
  EXPECT_FALSE(primers.dust);
}

TEST(Settings, WhatIsGivenOverridesTheTask) {
  const Settings told =
      resolve({.program = kBlastn, .task = "blastn-short", .evalue = 10, .dust = DustOptions{}});
  EXPECT_EQ(told.evalue, 10);
  EXPECT_TRUE(told.dust);
  EXPECT_FALSE(resolve({.program = kBlastn, .dust = std::nullopt}).dust);
}

TEST(Settings, OnlyTranslatedSearchesUseSegUnasked) {
  EXPECT_FALSE(resolve({}).seg);
  EXPECT_TRUE(resolve({.program = kTblastn}).seg);
  EXPECT_FALSE(resolve({.program = kTblastn, .seg_by_default = false}).seg);
}

TEST(Settings, BadOptionsAreRefusedByName) {
  const std::vector<std::pair<SearchOptions, std::string>> cases{
      {{.query_loc = Range{20, 5}}, "-query_loc"},
      {{.query_loc = Range{0, 5}}, "-query_loc"},
      {{.evalue = -1}, "-evalue"},
      {{.evalue = NAN}, "-evalue"},
      {{.max_target_seqs = 0}, "-max_target_seqs"},
      {{.max_hsps = 0}, "-max_hsps"},
      {{.qcov_hsp_perc = NAN}, "-qcov_hsp_perc"},
      {{.seg = SegOptions{.window = 0}}, "-seg"},
      {{.word_size = 8}, "-word_size"},
      {{.ungapped = true}, "-ungapped"},
      {{.program = kBlastx, .task = "blastp-fast"}, "-task"},
      {{.program = kBlastn, .word_size = 3}, "-word_size"},
      {{.program = kBlastn, .penalty = 1}, "-penalty"},
      {{.program = kBlastn, .dust = DustOptions{.window = 65}}, "-dust"},
      {{.program = kBlastn, .template_length = 18}, "-word_size with a template"}};
  for (const auto& bad : cases) EXPECT_THAT([&] { resolve(bad.first); }, refuses(bad.second));
  EXPECT_THAT([] { check({.batch_letters = 0}); }, refuses("-batch_letters"));
  EXPECT_THAT([] { check({.num_threads = 0}); }, refuses("-num_threads"));
  EXPECT_THAT([] { check({.gpu_map = {0, -1}}); }, refuses("-gpu_map"));
}

}  // namespace
}  // namespace shardblast
