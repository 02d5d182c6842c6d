// A result's tables, ready for the text report, the HTML page and the visualizer alike.
#pragma once

#include <string>
#include <vector>

#include "sim/result/result.h"

namespace cdnasim {

/// It has no rows where the result lacks the figures.
struct ResultTable {
  struct Column {
    std::string name;
    bool is_text = false;  ///< Otherwise figures, which line up on the right.
  };
  struct Row {
    std::vector<std::string> cells;
    InstructionIndex instruction = kNoInstruction;  ///< That it is about.
  };

  std::string title;
  std::vector<Column> columns;
  std::vector<Row> rows;
};

ResultTable account_table(const Result& result);
ResultTable lifts_table(const Result& result);
ResultTable rates_table(const Result& result);
ResultTable mix_table(const Result& result);

// These have the row that matters most first.
ResultTable buffers_table(const Result& result);
ResultTable loads_table(const Result& result);
ResultTable sources_table(const Result& result);
ResultTable barriers_table(const Result& result);

/// Of the hottest loop.
ResultTable matrix_idle_table(const Result& result);

/// "The matrix unit idles for 1,650: memory queue full 51%, issuing 20%", or empty.
std::string matrix_idle_text(const Loop& loop);

/// "0.9 waves per SIMD on average; 1 fit, limited by LDS and VGPRs".
std::string occupancy_text(const Result& result);

/// "FLOP/s", or "OP/s" for integers.
std::string_view rate_unit(const FlopCount& count);

/// Of an amount that the launch does or moves.
double per_second(const Result& result, double amount);

}  // namespace cdnasim
