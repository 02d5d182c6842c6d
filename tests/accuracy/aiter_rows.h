// The timed GEMMs of ROCm/aiter's tuning tables, and how each is launched.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim::accuracy {

struct AiterRow {
  std::string gpu, family, kernel, code_object;
  std::int64_t m, n, k, split, tile_m, tile_n;
  int output_bytes;
  bool bias;
  double us;

  int input_bits() const;

  /// A third of the code objects, chosen by their names alone, take no part in any fit.
  bool held_out() const;
};

/// `count` rows in a fixed pseudo-random draw, in equal shares for each family where its rows allow.
std::vector<AiterRow> draw_aiter_rows(const std::filesystem::path& table, std::size_t count);

Request aiter_request(const AiterRow& row, const std::filesystem::path& repository);

}  // namespace cdnasim::accuracy
