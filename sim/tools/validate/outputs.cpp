#include "sim/tools/validate/outputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/launch/element_type.h"
#include "sim/tools/validate/rows.h"

namespace cdnasim::validation {
namespace {

double usual_tolerance(ElementType type) {
  if (const Minifloat* format = traits_of(type).minifloat) return std::ldexp(1, -format->mantissa_bits);
  return type == ElementType::F32 ? 1e-5 : type == ElementType::F64 ? 1e-12 : 0;
}

double mean_magnitude(ElementType type, std::string_view bytes, std::size_t count) {
  double mean = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = decode_element(type, element_at(type, bytes, i));
    if (std::isfinite(value)) mean += std::fabs(value) / static_cast<double>(count);
  }
  return mean;
}

/// Of two values whose bits differ.
double relative_error(ElementType type, double predicted, double measured, double floor) {
  const bool is_float = traits_of(type).is_float();
  if (is_float && (predicted == measured || (std::isnan(predicted) && std::isnan(measured)))) return 0;
  if (!std::isfinite(predicted) || !std::isfinite(measured)) return std::numeric_limits<double>::infinity();
  // Unequal 64-bit integers can be one double.
  return std::max(std::fabs(predicted - measured), is_float ? 0.0 : 1.0) / std::max(std::fabs(measured), floor);
}

}  // namespace

OutputComparison compare_output(ElementType type, std::string_view predicted, std::string_view measured,
                                const ValidationOptions& options) {
  OutputComparison output{.elements = measured.size() / size_of(type),
                          .tolerance = tolerance_for(kOutputs, usual_tolerance(type), options)};
  if (predicted != measured) {
    const double floor = mean_magnitude(type, measured, output.elements);
    double worst = -1;
    for (std::size_t i = 0; i < output.elements; ++i) {
      const std::uint64_t ours = element_at(type, predicted, i), theirs = element_at(type, measured, i);
      if (ours == theirs) continue;
      const double error = relative_error(type, decode_element(type, ours), decode_element(type, theirs), floor);
      ++output.unequal;
      output.wrong += error > output.tolerance ? 1 : 0;
      if (error <= worst) continue;
      worst = error;
      output.worst_index = i;
      output.worst_predicted = decode_element(type, ours);
      output.worst_measured = decode_element(type, theirs);
    }
  }
  output.verdict = verdict_for(kOutputs, output.wrong == 0, options);
  return output;
}

}  // namespace cdnasim::validation
