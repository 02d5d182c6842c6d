#include "ui/gui/state/review.h"

#include <algorithm>

#include "sim/analysis/findings/summary.h"
#include "sim/run/pricing.h"
#include "sim/tools/check/check.h"

namespace cdnasim::gui {
namespace {

std::int64_t errors_in(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, Severity::Error, &Finding::severity);
}

class Review {
 public:
  Review(std::shared_ptr<Run> run, RunOptions options, const Worker::Context& context)
      : run_(std::move(run)), options_(std::move(options)), context_(context), priced_(run_->result.findings) {
    options_.engine.progress = context.progress();
  }

  void price() {
    const Result& result = run_->result;
    Result priced{.cycles = result.cycles,
                  .clock_mhz = result.clock_mhz,
                  .time_us = result.time_us,
                  .noise = result.noise,
                  .sampled = result.sampled,
                  .utilization = result.utilization,
                  .instructions = result.instructions,
                  .findings = result.findings};
    context_.stage("Pricing the findings");
    price_findings(*run_->job, priced, options_);
    priced_ = std::move(priced.findings);
    post_findings();
  }

  /// Returns the number of errors.
  std::int64_t check() {
    std::string coverage;
    const std::vector<Finding> found = findings_of_checker(*run_->job, coverage);
    checked_.insert(checked_.end(), found.begin(), found.end());
    post_findings();
    context_.post([run = run_, coverage] { run->check_coverage = coverage; });
    return errors_in(found);
  }

  // The simulator's loads land at once, so a missing wait changes no value here. It takes the checker too.
  void check_edits() {
    context_.stage("Comparing the outputs");
    OutputCheck outputs = check_outputs(*run_->original, *run_->job, run_->result, options_.engine);
    const auto post_outputs = [&] { context_.post([run = run_, outputs] { run->outputs = outputs; }); };
    if (outputs.verdict == OutputCheck::Verdict::Different) {
      checked_.push_back({.kind = std::string(kOutputsChanged),
                          .severity = Severity::Error,
                          .message = outputs.text,
                          .fix = "Undo the edit, unless the kernel is meant to compute something else."});
      post_outputs();
      post_findings();
      check();
      return;
    }
    std::string coverage;
    if (const std::int64_t errors = check();
        errors > 0 && errors > errors_in(findings_of_checker(*run_->original, coverage)))
      outputs = {OutputCheck::Verdict::Unsafe,
                 "The edits add a race or a hazard, so on hardware the outputs can differ."};
    post_outputs();
  }

 private:
  std::vector<Finding> findings_of_checker(const Job& job, std::string& coverage) const {
    context_.stage("Checking for races");
    CheckOptions checking{.max_instructions = options_.engine.max_instructions, .progress = options_.engine.progress};
    checking.budget = run_->variant->source->check_budget.value_or(checking.budget);
    try {
      CheckReport report = check_kernel(job, checking);
      coverage = "Races are checked in a separate run, which has no part in the timing. " + report.coverage.sentence();
      return std::move(report.findings);
    } catch (const KernelFault& fault) {
      coverage = std::string("Not checked for races: ") + fault.what();
      return {};
    }
  }

  void post_findings() const {
    std::vector<Finding> findings = priced_;
    findings.insert(findings.end(), checked_.begin(), checked_.end());
    rank_findings(findings);
    context_.post([run = run_, findings] { run->findings = findings; });
  }

  std::shared_ptr<Run> run_;
  RunOptions options_;
  const Worker::Context& context_;
  std::vector<Finding> priced_, checked_;
};

}  // namespace

void review(const std::shared_ptr<Run>& run, const RunOptions& options, const Worker::Context& context) {
  if (!run->job || run->schedule) return;
  Review steps(run, options, context);
  if (run->original) steps.check_edits();  // First, since the verdict waits for it.
  steps.price();
  if (!run->original) steps.check();
  context.post([run] { run->reviewed = true; });
}

}  // namespace cdnasim::gui
