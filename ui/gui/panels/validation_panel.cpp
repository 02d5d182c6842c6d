#include "ui/gui/panels/validation_panel.h"

#include <fmt/core.h>

#include "sim/formats/thread_trace/thread_trace.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/panels/validation_parts.h"
#include "ui/gui/panels/validation_plot.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedLines = 40;

}  // namespace

void ValidationPanel::draw() {
  const bool validates =
      !workspace().validation.against.empty() && (workspace().launches || (workspace().has_run() && run().prepared));
  if (!validates) {
    if (workspace().launches || !workspace().has_run() || !run().measured) return draw_advice();
    return draw_trace(run(), [&] {
      const Source& source = *session().variant().source;
      const ReplayRequest request{.settings = settings_of(source.request, session().variant().settings),
                                  .memory = source.memory};
      int recorded = memory_timing_of(request) == MemoryTiming::Recorded;
      if (choice(recorded, {"Model memory", "Recorded memory"}))
        session().set_memory_timing(recorded ? MemoryTiming::Recorded : MemoryTiming::Model);
    });
  }
  if (may_show_program()) choice(only_launch_, {"Whole program", "This launch"});
  request_outcome();
  if (!workspace().launches && run().edited)
    paragraph("This validates the code on disk, which is what was measured, and not the edits.", kWarning);
  const Outcome* outcome = outcome_.current();
  if (outcome == nullptr) {
    return empty_state("Validation", workspace().validation.against.string(), [&] {
      awaited(outcome_, "Comparing the prediction with the measurement…");
      if (button("Open another measurement…")) workspace().wanted_file = FilePurpose::Measurement;
    });
  }
  if (!outcome->replay) return draw_report(outcome->report);
  draw_trace(*outcome->replay, [&] { draw_validation(outcome->report.launches.front()); });
}

bool ValidationPanel::may_show_program() {
  if (workspace().launches || !session().variant().source->program) return false;
  const std::filesystem::path& against = workspace().validation.against;
  if (std::exchange(seen_against_, against) != against)
    from_profiler_ = against.extension() != ".json" && !is_thread_trace(against);
  return from_profiler_;
}

void ValidationPanel::request_outcome() {
  const auto source = workspace().launches ? workspace().launches : session().variant().source;
  const auto settings = workspace().launches ? std::vector<std::string>{} : session().variant().settings;
  ValidationOptions given = workspace().validation;
  given.run = session().options();
  const bool whole = may_show_program() && only_launch_ == 0;
  outcome_.want({source, settings, given.against, whole},
                [source, settings, given, whole](const Worker::Context& context) {
                  Request request = source->request;
                  request.settings.insert(request.settings.end(), settings.begin(), settings.end());
                  if (whole) request = {.input = source->program->folder};
                  ValidationOptions options = given;
                  options.run.engine.progress = context.progress();
                  options.on_launch = [&](const std::string& name, int done, int total) {
                    context.stage(fmt::format("Validating {}, {} of {}", name, done + 1, total));
                  };
                  context.stage("Validating");
                  Outcome outcome{validate(request, options)};
                  if (is_thread_trace(options.against)) {
                    const Validation& launch = outcome.report.launches.front();
                    const auto addresses = request.input.extension() == ".toml" ? request.input : "";
                    outcome.replay = run_replay({.trace = options.against,
                                                 .gpu = launch.gpu_argument,
                                                 .settings = launch.settings,
                                                 .memory = MemoryTiming::Model,
                                                 .launch = addresses},
                                                options.run.engine, context);
                  }
                  return outcome;
                });
}

void ValidationPanel::draw_advice() const {
  const bool has_launch = workspace().has_run() && run().job && !run().job->launch.file.empty();
  const std::string launch = has_launch ? run().job->launch.file.filename().string() : "kernel.toml";
  empty_state("Is the prediction right on your GPU?",
              "No measurement is loaded. This view sets one beside the prediction.", [&] {
                heading("1. On a machine with the GPU, measure the same launch");
                copyable(fmt::format("cdnasim-measure {} --output measured.json", launch));
                paragraph(
                    "Add --counters for the hardware's counters, or --thread-trace for a timeline of each instruction. "
                    "What rocprofv3 or rocprof-compute recorded from your own program does as well.",
                    kDim);
                gap();
                heading("2. Open what it wrote");
                if (button("Open a measurement…", {}, true)) workspace().wanted_file = FilePurpose::Measurement;
                copyable(fmt::format("cdnasim-gui {} --against measured.json", launch));
                paragraph("A thread-trace folder needs no launch file: drop it on this window.", kDim);
              });
}

void ValidationPanel::draw_trace(const Run& predicted, const Draw& details) {
  if (std::exchange(shown_run_, predicted.id) != predicted.id) replay_selection_ = {};
  const bool linked = &predicted == workspace().shared_run().get();
  Selection& chosen = linked ? selection() : replay_selection_;
  const Run::Measurement& measured = *predicted.measured;
  divide("validation", Axis::SideBySide, 0.66F, in_pane("timelines", [&] { draw_timelines(predicted, chosen); }),
         in_pane("differences", [&] {
           details();
           fact("Mean wave lifetime", change_text(1, 1 + measured.error) + " from the measurement");
           fact("Overlap by line", fmt::format("{:.2f}", measured.overlap));
           gap();
           heading("Largest differences", "measured → predicted, per wave");
           const LineDifference* line =
               difference_rows(measured.difference, *measured.run, predicted, kListedLines, kText);
           if (line == nullptr) return;
           chosen = at_instruction(predicted.timeline(linked ? workspace().timeline().cu() : CuId{}), chosen, line->b);
           range_ = range_.showing(static_cast<double>(chosen.cursor));
         }));
}

void ValidationPanel::draw_timelines(const Run& predicted, Selection& chosen) {
  const Run& measured = *predicted.measured->run;
  const Timeline& ours =
      predicted.timeline(&predicted == workspace().shared_run().get() ? workspace().timeline().cu() : CuId{});
  const Timeline& theirs = measured.timeline(ours.cu());
  const TimeRange whole = ours.span().joined(theirs.span());
  predicted_canvas_.navigator().follow_keys(range_, whole, static_cast<double>(chosen.cursor));
  wave_legend();
  divide(
      "measured timeline", Axis::Stacked, 0.5F,
      [&] {
        heading("Measured", "the hardware's thread trace, " + cu_name(ours.cu()));
        const Selection twin = counterpart(predicted.result.recording, measured.result.recording, chosen);
        if (const auto clicked = measured_canvas_.draw({measured, theirs, whole, twin}, range_)) {
          chosen = counterpart(measured.result.recording, predicted.result.recording, *clicked);
        }
      },
      [&] {
        heading("Predicted", predicted.result.gpu);
        if (const auto clicked = predicted_canvas_.draw({predicted, ours, whole, chosen}, range_)) chosen = *clicked;
      });
}

void ValidationPanel::draw_report(const ValidationReport& report) {
  launch_ = std::min(launch_, std::max(static_cast<int>(report.launches.size()) - 1, 0));
  const auto plot = [&] {
    if (button("Open another measurement…")) workspace().wanted_file = FilePurpose::Measurement;
    if (report.launches.empty()) return;
    if (!report.folder) {
      draw_agreement_plot(points_of_rows(report.launches.front()), -1, "each row in its own unit");
      return;
    }
    same_line_if_fits(px(200));
    menu_button("plotted", plotted_, [&] {
      for (const ValidationRow& row : report.launches[launch_].rows) {
        if (menu_item(row.name, row.name == plotted_)) plotted_ = row.name;
      }
    });
    const int clicked = draw_agreement_plot(points_of_launches(report, plotted_), launch_, plotted_);
    if (clicked >= 0) launch_ = clicked;
  };
  const auto rows = [&] {
    if (report.folder) draw_launch_list(report, launch_);
    if (!report.launches.empty()) draw_validation(report.launches[launch_]);
  };
  divide("validation rows", Axis::SideBySide, 0.56F, in_pane("rows", rows), in_pane("plot", plot));
}

}  // namespace cdnasim::gui
