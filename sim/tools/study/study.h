// A study runs variants of a launch and tabulates what they measure. docs/guide/studies.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/analysis/time_change.h"
#include "sim/run/run.h"

namespace cdnasim {

/// One value of an axis: a label, and what it changes in the request.
struct Variant {
  std::string label;
  Request changes;
};

struct Axis {
  std::string name;
  std::vector<Variant> variants;
};

/// Has a run for each combination of the variants of its rows and columns.
struct StudyTable {
  std::string title;
  std::vector<Axis> rows, columns;
  std::vector<std::string> measures;
};

struct Study {
  std::filesystem::path file;
  std::vector<StudyTable> tables;
};

/// `study` is a study file, its folder, or the name of a shipped study. Throws InputError.
Study read_study(const std::string& study);

std::vector<std::string> shipped_studies();

/// A number, or a spread such as that of the XCDs' hit rates.
struct Figure {
  double value = 0;
  std::string text;
};

/// One run of a table, whatever its measures are. Its rivals are those that differ from it in the last row axis alone.
struct StudyRun {
  LaunchTime time;
  TimeChange against_fastest;
  int rank = 1;  ///< One more than the rivals that are faster by more than the noise.
};

struct FilledTable {
  std::string title;
  std::vector<std::string> row_axes;
  std::vector<std::string> columns;   ///< For each combination of the column axes, one for each measure.
  std::vector<std::string> variants;  ///< The label of each combination of the column axes.
  std::vector<std::string> measures;
  struct Row {
    std::vector<std::string> labels;
    std::vector<Figure> figures;
    std::vector<StudyRun> runs;  ///< One for each of `variants`.
  };
  std::vector<Row> rows;
};

/// Variants change `base`. A launch that several cells share is run once.
std::vector<FilledTable> run_study(const Study& study, const Request& base = {}, const RunOptions& options = {});

}  // namespace cdnasim
