// adjust_matrix() by one warp, to the same bits: a lane takes a residue, and every sum keeps the host's
// order.
#pragma once

#include "kernels/common/cuda/warp.cuh"
#include "kernels/composition/matrix.hpp"
#include "kernels/composition/steps.hpp"

namespace shardblast::kernels::cuda {

/// The host's structs, as device code can index them.
struct PlainMatrixRules {
  double log_odds[kProteinLetters][kProteinLetters];
  double background[kStandardResidues];
  std::int16_t scores[kMatrixSize][kMatrixSize];
  double lambda;
};
struct PlainMatrixJob {
  struct {
    double frequencies[kStandardResidues];
    std::uint64_t residues;
    std::uint64_t length;
  } query, subject;
  bool refits;
};
static_assert(sizeof(PlainMatrixRules) == sizeof(MatrixRules) && sizeof(PlainMatrixJob) == sizeof(MatrixJob));

struct MatrixRoom {
  double odds[kStandardResidues][kStandardResidues];
  double scores[kLetterStop][kLetterStop + 1];
  double p[kStandardResidues];
  double q[kStandardResidues];
  double rows[kStandardResidues];
  double columns[kStandardResidues];
  double terms[kStandardResidues];
};

class MatrixFit {
 public:
  __device__ MatrixFit(const PlainMatrixRules& rules, MatrixRoom& room) : rules_(rules), room_(room) {}

  /// Writes a ScoreMatrix, and returns whether it is refitted.
  __device__ bool adjust(const PlainMatrixJob& job, std::int16_t* matrix) {
    bool is_refitted = false;
    if (job.refits) {
      share(room_.p,
            with_pseudocounts(job.query.frequencies[own_], job.query.residues, rules_.background[own_]));
      share(room_.q,
            with_pseudocounts(job.subject.frequencies[own_], job.subject.residues, rules_.background[own_]));
      share(room_.columns, room_.q[own_]);
      is_refitted = find_power([&](double power, double tolerance) { return entropy_at(power, tolerance); });
    }
    if (is_refitted) {
      write_refitted(1 / rules_.lambda);
    } else {
      share(room_.p, job.query.frequencies[own_]);
      share(room_.q, job.subject.frequencies[own_]);
      const double lambda = descend_to_lambda(rules_.lambda, [&](double tried) { return sums_at(tried); });
      const double factor = greater(lambda / rules_.lambda, +kLeastScaling) / rules_.lambda;
      for (int a = 0; a < kLetterX && lane_ < kLetterX; ++a)
        room_.scores[a][lane_] = rules_.log_odds[a][lane_] * factor;
    }
    finish(matrix);
    return is_refitted;
  }

 private:
  static constexpr int kN = kStandardResidues;

  __device__ void share(double* values, double own) const {
    __syncwarp();
    if (lane_ < kN) values[lane_] = own;
    __syncwarp();
  }

  [[nodiscard]] __device__ double sum_over_residues(double own) const {
    share(room_.terms, own);
    double sum = 0;
    for (const double term : room_.terms) sum += term;
    return sum;
  }

  [[nodiscard]] __device__ double weighted_odds(const double* weights) const {
    double sum = 0;
    for (int i = 0; i < kN; ++i) sum += weights[i] * room_.odds[i][own_];
    return sum;
  }

  [[nodiscard]] __device__ bool scale_to_sums(double tolerance) const {
    for (int round = 0; round < kMostScalingRounds; ++round) {
      share(room_.rows, room_.p[own_] / weighted_odds(room_.columns));
      const double sum = weighted_odds(room_.rows);
      const double error = sum_over_residues(magnitude(room_.columns[own_] * sum - room_.q[own_]));
      share(room_.columns, room_.q[own_] / sum);
      if (error < tolerance) return true;
    }
    return false;
  }

  __device__ double entropy_at(double power, double tolerance) {
    power_ = power;
    __syncwarp();
    // Rows i and kN - 1 - i of the triangle together have kN + 1 cells.
    for (int at = lane_; at < kN * (kN + 1) / 2; at += kWarp) {
      const int pair = at / (kN + 1);
      const int place = at % (kN + 1);
      const int i = place <= pair ? pair : kN - 1 - pair;
      const int j = place <= pair ? place : place - pair - 1;
      room_.odds[i][j] = room_.odds[j][i] = exp_of(power * rules_.log_odds[i][j]);
    }
    __syncwarp();
    if (!scale_to_sums(tolerance)) return 0;
    double mean = 0;
    for (int i = 0; i < kN; ++i) mean += room_.rows[i] * room_.odds[i][own_] * rules_.log_odds[i][own_];
    row_log_ = log_of(room_.rows[own_] / room_.p[own_]);
    column_log_ = log_of(room_.columns[own_] / room_.q[own_]);
    return sum_over_residues(room_.p[own_] * row_log_ + room_.q[own_] * column_log_ +
                             power * mean * room_.columns[own_]);
  }

  [[nodiscard]] __device__ double pooled_odds(int a, int b) const {
    double target = 0;
    double chance = 0;
    for (int which = 0; which < 4; ++which) {
      const int i = meaning_of(a, which / 2);
      const int j = meaning_of(b, which % 2);
      target += room_.rows[i] * room_.odds[i][j] * room_.columns[j];
      chance += room_.p[i] * room_.q[j];
    }
    return target / chance;
  }

  __device__ void write_refitted(double factor) const {
    for (int i = 0; i < kN; ++i) {
      const double score = from_lane(row_log_, i) + column_log_ + power_ * rules_.log_odds[i][own_];
      if (lane_ < kN) room_.scores[i][lane_] = score * factor;
    }
    const auto& [odds, scores, p, q, rows, columns, terms] = room_;
    for (int code = kN; code < kLetterX && lane_ < kLetterX; ++code) {
      const int a = meaning_of(code, 0);
      const int b = meaning_of(code, 1);
      const int j = own_;
      const double in_row =
          (rows[a] * odds[a][j] + rows[b] * odds[b][j]) * columns[j] / ((p[a] + p[b]) * q[j]);
      const double in_column =
          (columns[a] * odds[a][j] + columns[b] * odds[b][j]) * rows[j] / ((q[a] + q[b]) * p[j]);
      room_.scores[code][lane_] = log_of(lane_ < kN ? in_row : pooled_odds(code, lane_)) * factor;
      if (lane_ < kN) room_.scores[lane_][code] = log_of(in_column) * factor;
    }
  }

  [[nodiscard]] __device__ OddsSums sums_at(double lambda) const {
    OddsSums column;
    for (int a = 0; a < kN; ++a) {
      const double score = rules_.scores[a][own_];
      const double odds = room_.p[a] * exp_of(lambda * score);
      column.odds += odds;
      column.slope += odds * score;
    }
    return {sum_over_residues(room_.q[own_] * column.odds), sum_over_residues(room_.q[own_] * column.slope)};
  }

  __device__ void finish(std::int16_t* matrix) const {
    __syncwarp();
    const int letter = lesser(lane_, kLetterX - 1);
    double row = 0;
    double column = 0;
    for (int b = 0; b < kN; ++b) {
      row += room_.q[b] * room_.scores[letter][b];
      column += room_.p[b] * room_.scores[b][letter];
    }
    const double both = sum_over_residues(room_.p[own_] * row);
    if (lane_ <= kLetterX) {
      room_.scores[lane_][kLetterX] = lesser(lane_ == kLetterX ? both : row, +kHighestX);
      room_.scores[kLetterX][lane_] = lesser(lane_ == kLetterX ? both : column, +kHighestX);
    }
    __syncwarp();
    for (int each = 0; each < kProteinLetters; ++each) {
      const int a = adjusted_as(each);
      const int b = adjusted_as(lane_);
      matrix[each * kMatrixSize + lane_] =
          a < kLetterStop && b < kLetterStop ? rounded_score(room_.scores[a][b]) : rules_.scores[a][lane_];
    }
    __syncwarp();
  }

  const PlainMatrixRules& rules_;
  MatrixRoom& room_;
  int lane_ = lane_index();
  int own_ = lesser(lane_, kN - 1);  ///< the spare lanes repeat the last residue's work
  double power_ = 0;
  double row_log_ = 0;
  double column_log_ = 0;
};

}  // namespace shardblast::kernels::cuda
