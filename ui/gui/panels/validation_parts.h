// The tables of a validation report.
#pragma once

#include <string>

#include "sim/tools/validate/validation.h"
#include "ui/gui/widgets/theme.h"

namespace cdnasim::gui {

Color verdict_color(Verdict verdict);
std::string number_text(double value);

/// Rows, outputs, probes and warnings of one launch.
void draw_validation(const Validation& validation);

void draw_launch_list(const ValidationReport& report, int& selected);

}  // namespace cdnasim::gui
