#include "ui/gui/panels/launch_form.h"

#include "sim/tools/check/check.h"
#include "ui/gui/panels/launch_fields.h"
#include "ui/gui/state/file_tasks.h"

namespace cdnasim::gui {
namespace {

constexpr const char* kWarmCaches = "warm-caches";
constexpr std::int64_t kMillion = 1'000'000;

}  // namespace

void LaunchForm::draw() {
  if (std::exchange(workspace().wants_launch_form, false) && (session().unopened() != nullptr || workspace().has_run()))
    begin(session().unopened() != nullptr ? *session().unopened() : *session().variant().source);
  const auto rows = static_cast<float>(draft_ && !draft_->snippet ? draft_->arguments.size() : 5);
  const bool lists_kernels = kernels_.current() != nullptr && kernels_.current()->kernels.size() > 1;
  const float kernel_height = std::min(300 + 31 * std::max(rows, 2.0F) + (lists_kernels ? 120 : 0), 800.0F);
  const float height = kind_ == InputKind::Kernel ? kernel_height : kind_ == InputKind::Schedule ? 410 : 176;
  dialog("launch", open_, {940, height}, [&] {
    heading("How is it launched?", title_of(source_.request.input));
    if (!problem_.empty()) {
      label(reserve(0, px(16)), problem_, {kWarning, Font::Small});
      landmark("problem", last_item());
      hint(problem_);
    }
    if (kind_ != InputKind::Kernel) kind_ == InputKind::Schedule ? draw_schedule() : draw_trace();
    draw_buttons(kind_ != InputKind::Kernel || draw_kernel());
  });
}

void LaunchForm::begin(const Source& source) {
  given_ = std::make_shared<const Source>(source);
  source_ = source;
  opens_ = session().unopened() != nullptr;
  kind_ = kind_of(source.request.input);
  problem_ = opens_ ? session().error() : "";
  kernel_.reset();
  draft_.reset();
  filter_.clear();
  warm_ =
      opens_ ? std::ranges::count(source.request.what_ifs, kWarmCaches) > 0 : result().cache_state == CacheState::Warm;
  const RunOptions options = options_for(source, session().options());
  source_.samples = options.engine.allow_sampling;
  source_.values = options.values;
  budget_ = std::to_string(source.check_budget.value_or(CheckOptions().budget) / kMillion);
  addresses_ = source.launch;
  buffers_ = source.loop.buffers > 0 ? std::to_string(source.loop.buffers) : "";
  gemm_ = source.schedule.gemm ? source.schedule.gemm->text() : "";
  latency_ = source.schedule.latency > 0 ? std::to_string(source.schedule.latency) : "";
  open_ = true;
}

bool LaunchForm::draw_kernel() {
  kernels_.want(given_, [given = given_](const Worker::Context& context) {
    context.stage("Listing the kernels");
    return list_kernels(given->request);
  });
  const KernelList* list = awaited(kernels_, "Listing the kernels…");
  if (list == nullptr) return false;
  if (!kernel_) kernel_ = list->named;
  draw_kernels(*list);
  if (!draft_) {
    first_draft_.want({given_, *kernel_}, [given = given_, all = *list, kernel = *kernel_](const Worker::Context&) {
      return draft_launch(given->request, all, kernel);
    });
    if (awaited(first_draft_, "Reading its arguments…") == nullptr) return false;
    draft_ = *first_draft_.current();
  }
  draw_launch_fields(*draft_, workspace(), 3 * ImGui::GetFrameHeightWithSpacing() + px(4));
  draw_simulation();
  return true;
}

void LaunchForm::draw_kernels(const KernelList& list) {
  if (list.kernels.size() == 1) {
    label(reserve(0, line_height()), list.kernels[0].name, {kText, Font::Mono});
    return;
  }
  option_field("kernel", filter_, "any part of its name", "--kernel", 400);
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < list.kernels.size(); ++index) {
    if (contains(list.kernels[index].name, filter_)) shown.push_back(index);
  }
  const auto draw_row = [&](int row) {
    Box box;
    if (row_button(row, shown[row] == kernel_, box) && std::exchange(kernel_, shown[row]) != shown[row]) draft_.reset();
    label(box, list.kernels[shown[row]].name, {kText, Font::SmallMono});
  };
  pane("kernels", [&] { visible_rows(shown.size(), 0, draw_row); }, {0, px(104)});
}

void LaunchForm::draw_sampling() {
  checkbox("Sample a large launch", *source_.samples, "Time only part of it. Without this, all is timed and recorded.");
  option_note("--full turns it off");
}

void LaunchForm::draw_simulation() {
  int caches = warm_;
  if (choice(caches, {"Cold caches", "Warm caches"})) warm_ = caches != 0;
  option_note("--what-if warm-caches");
  ImGui::SameLine(px(450));
  draw_sampling();
  checkbox("Compute all values", *source_.values, "Also those that reach no address or branch. This is much slower.");
  option_note("--values");
  ImGui::SameLine(px(450));
  option_field("race check's budget", budget_, "", "--budget, in million instructions", 60);
}

void LaunchForm::draw_trace() {
  paragraph(
      "A thread trace holds no addresses. The kernel's launch file supplies them, for LDS conflicts and the caches.",
      kDim);
  option_field("launch file", addresses_, "none", "--launch", 520);
  ImGui::SameLine();
  if (button("Browse…")) {
    workspace().wanted_task = {"Choose the launch file", "of the kernel that was traced",
                               [this](const std::filesystem::path& path) { addresses_ = path; }, false};
  }
  label(reserve(px(160), ImGui::GetFrameHeight()), "memory's latencies", {kDim});
  ImGui::SameLine();
  int memory = source_.memory ? 1 + static_cast<int>(*source_.memory) : 0;
  if (choice(memory, {"As the changes need", "Modelled", "Recorded"}))
    source_.memory = memory == 0 ? std::nullopt : std::optional(static_cast<MemoryTiming>(memory - 1));
  option_note("--memory");
}

void LaunchForm::draw_schedule() {
  paragraph("What is left empty is taken from the file.", kDim);
  LoopRequest& loop = source_.loop;
  ImGui::BeginDisabled(!opens_ && run().edited);  // An edited schedule has its shape.
  option_field("tile", loop.tile, "256x96x64", "--tile");
  option_field("layout", loop.layout, "NT, NN, TN or TT", "--layout");
  option_field("type", loop.dtype, "bf16, f16, tf32, fp8 or bf8", "--dtype");
  option_field("LDS buffers", buffers_, "2 or 3", "--buffers");
  option_field("waves", loop.wave_group, "2x2", "--wave-group");
  option_field("widths of the loads", loop.vector_widths, "8,8", "--vector-widths");
  ImGui::EndDisabled();
  option_field("whole product", gemm_, "MxNxK", "--gemm");
  option_field("a load's cycles", latency_, "from the caches", "--latency");
  draw_sampling();
}

void LaunchForm::draw_buttons(bool ready) try {
  ImGui::BeginDisabled(!ready);
  const bool runs = button("Run", {}, true);
  const bool saves = kind_ == InputKind::Kernel && next_button("Save as a launch file…");
  ImGui::EndDisabled();
  if (next_button("Cancel")) open_ = false;
  if (runs) submit();
  if (!saves) return;
  if (source_.program && source_.program->temporary)
    throw InputError("Its code and data are temporary. Ctrl+S saves them with the launch.");
  workspace().wanted_task = launch_task(draft_->launch(), source_.request.input, workspace());
} catch (const InputError& error) {
  problem_ = error.what();
}

void LaunchForm::submit() {
  Source source = source_;
  source.is_default = false;
  if (kind_ == InputKind::Kernel) {
    source.request = draft_->applied_to(source.request);
    std::erase(source.request.what_ifs, kWarmCaches);
    if (warm_) source.request.what_ifs.emplace_back(kWarmCaches);
    source.check_budget = kMillion * std::max<std::int64_t>(number_in("budget", budget_, kMillion), 1);
  } else if (kind_ == InputKind::Schedule) {
    source.loop.buffers = trim(buffers_).empty() ? 0 : number_in("LDS buffers", buffers_, 3);
    source.schedule.gemm = trim(gemm_).empty() ? std::nullopt : std::optional(parse_gemm_shape(gemm_, "whole product"));
    source.schedule.latency = trim(latency_).empty() ? 0 : number_in("a load's cycles", latency_, kMillion);
  } else {
    source.launch = trim(addresses_);
  }
  opens_ || (draft_ && draft_->other_kernel) ? workspace().open(std::move(source)) : session().set_launch(source);
  open_ = false;
}

}  // namespace cdnasim::gui
