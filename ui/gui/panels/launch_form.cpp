#include "ui/gui/panels/launch_form.h"

#include <imgui_stdlib.h>

#include "model/machine/machine_file.h"

namespace cdnasim::gui {
namespace {

std::string as_lines(const std::vector<std::string>& entries) {
  std::string text;
  for (const std::string& entry : entries) text.append(entry).push_back('\n');
  return text;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> entries;
  for (const std::string_view line : split(text, '\n')) {
    if (const std::string_view entry = trim(line.substr(0, line.find('#'))); !entry.empty())
      entries.emplace_back(entry);
  }
  return entries;
}

Dimensions dimensions_of(const std::array<int, 3>& sizes) {
  Dimensions dimensions{};
  std::ranges::transform(sizes, dimensions.begin(), [](int size) { return std::max(size, 0); });
  return dimensions;
}

void lines_field(const char* name, std::string& text) {
  ImGui::PushFont(font_of(Font::SmallMono));
  ImGui::InputTextMultiline(name, &text, {-1, -ImGui::GetFrameHeightWithSpacing() - px(2)});
  ImGui::PopFont();
}

}  // namespace

void LaunchForm::draw() {
  if (std::exchange(workspace().wants_launch_form, false)) {
    begin(session().unopened() != nullptr ? *session().unopened() : *session().variant().source);
  }
  dialog("launch", open_, {940, 560}, [&] {
    heading("How is it launched?", title_of(source_->request.input));
    if (!reason_.empty()) label(reserve(0, px(16)), reason_, {kWarning, Font::Small});
    if (!reason_.empty()) hint(reason_);
    kernels_.want(source_, [source = source_](const Worker::Context& context) {
      context.stage("Listing the kernels");
      return list_kernels(source->request);
    });
    if (const auto* kernels = awaited(kernels_, "Listing the kernels…")) draw_kernels(*kernels);
    if (kernel_ != nullptr) {
      guess_.want({source_, kernel_}, [source = source_, kernel = *kernel_](const Worker::Context&) {
        return guess_launch(source->request, kernel);
      });
    }
    if (const LaunchGuess* guess = kernel_ != nullptr ? awaited(guess_, "Reading its arguments…") : nullptr) {
      if (filled_for_ != kernel_) fill_in(*guess);
      draw_fields(*guess);
      if (button("Run", {}, true)) submit();
      ImGui::SameLine();
    }
    if (button("Cancel")) open_ = false;
    ImGui::SameLine();
    caption("To keep these in a launch file, start from cdnasim init.", kDim, Font::Small);
  });
}

void LaunchForm::begin(const Source& source) {
  source_ = std::make_shared<const Source>(source);
  reason_ = session().error();
  kernel_ = filled_for_ = nullptr;
  filter_.clear();
  open_ = true;
}

void LaunchForm::draw_kernels(const std::vector<KernelChoice>& kernels) {
  if (kernel_ == nullptr) {
    const auto named = std::ranges::find(kernels, source_->request.kernel, &KernelChoice::selector);
    kernel_ = named != kernels.end() ? &*named : &kernels.front();
  }
  if (kernels.size() == 1) return paragraph(kernel_->name, kText, Font::Mono);
  text_field("kernel filter", filter_, "Filter the kernels", 0);
  std::vector<const KernelChoice*> shown;
  for (const KernelChoice& kernel : kernels) {
    if (contains(kernel.name, filter_)) shown.push_back(&kernel);
  }
  pane("kernels",
       [&] {
         visible_rows(shown.size(), 0, [&](int row) {
           Box box;
           if (row_button(row, shown[row] == kernel_, box)) kernel_ = shown[row];
           hint(shown[row]->name);
           label(box, shown[row]->name, {kText, Font::SmallMono});
         });
       },
       {0, px(130)});
}

void LaunchForm::fill_in(const LaunchGuess& guess) {
  const Request& given = source_->request;
  const bool as_given = filled_for_ == nullptr;  // What was given before was meant for the kernel that opens the form.
  filled_for_ = kernel_;
  std::ranges::copy(given.grid.value_or(Dimensions{1, 1, 1}), grid_.begin());
  std::ranges::copy(as_given ? given.block.value_or(guess.block) : guess.block, block_.begin());
  dynamic_lds_ = as_given && given.dynamic_lds ? static_cast<int>(*given.dynamic_lds) : guess.dynamic_lds;
  trips_ = static_cast<int>(given.trips.value_or(0));
  arguments_ = as_lines(as_given && !given.arguments.empty() ? given.arguments : guess.arguments);
  registers_ = as_lines(given.registers.empty() ? guess.registers : given.registers);
}

void LaunchForm::draw_fields(const LaunchGuess& guess) {
  ImGui::PushItemWidth(px(330));
  ImGui::InputInt3("grid, in workgroups", grid_.data());
  ImGui::InputInt3("block, in threads", block_.data());
  ImGui::InputInt("dynamic LDS, in bytes", &dynamic_lds_, 0);
  if (guess.snippet) ImGui::InputInt("trips of its loop; 0 follows its branches", &trips_, 0);
  ImGui::PopItemWidth();
  if (guess.snippet) {
    heading("Initial registers", "one on each line, such as v1=lane*16");
    return lines_field("##registers", registers_);
  }
  heading("Arguments", "one on each line; these are guesses, so fill in the real sizes");
  lines_field("##arguments", arguments_);
}

void LaunchForm::submit() {
  Source source = *source_;
  Request& request = source.request;
  request.kernel = kernel_->selector;
  if (request.gpu.empty()) request.gpu = default_product(kernel_->target);
  request.grid = dimensions_of(grid_);
  request.block = dimensions_of(block_);
  request.dynamic_lds = std::max(dynamic_lds_, 0);
  request.trips = trips_ > 0 ? std::optional<std::uint32_t>(trips_) : std::nullopt;
  request.arguments = lines_of(arguments_);
  request.registers = lines_of(registers_);
  workspace().open(std::move(source));
  open_ = false;
}

}  // namespace cdnasim::gui
