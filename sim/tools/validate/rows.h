// From measured samples and a result to judged rows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/tools/validate/prediction.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

inline const std::string kTime = "time_us";
inline const std::string kOutputs = "outputs";

/// The repeats of one measured quantity.
struct Samples {
  std::vector<double> values;
  double rounding = 0;  ///< How far the file's number format may have moved a value.
};

using SampleTable = std::map<std::string, Samples>;  ///< By row name.

/// The user's tolerance for `name`, or else `usual`.
double tolerance_for(const std::string& name, double usual, const ValidationOptions& options);
Verdict verdict_for(const std::string& name, bool within_tolerance, const ValidationOptions& options);

/// `row` comes with its usual tolerance.
ValidationRow judged(ValidationRow row, const ValidationOptions& options);

/// Adds a row for each sample that is predicted, and lists the rest as unmodelled.
void add_rows(const SampleTable& samples, const Prediction& prediction, const ValidationOptions& options,
              Validation& validation);

/// Throws InputError for a tolerance that names nothing, and warns of such a name among those ignored.
void check_names(const Prediction& prediction, const ValidationOptions& options, Validation& validation);

}  // namespace cdnasim::validation
