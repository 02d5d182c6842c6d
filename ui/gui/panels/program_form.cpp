#include "ui/gui/panels/program_form.h"

#include "model/machine/machine_file.h"

namespace cdnasim::gui {

void ProgramForm::draw() {
  if (std::exchange(workspace().wants_program_form, false)) begin();
  dialog("run a program", open_, {760, 400}, [&] {
    heading("Run a program", "its kernels run on the simulated GPU, and its host code on this computer");
    draw_fields();
    ImGui::BeginDisabled(program_.empty());
    if (button("Run", {}, true)) submit();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (button("Cancel")) open_ = false;
  });
}

void ProgramForm::begin() {
  open_ = wants_focus_ = true;
  products_ = product_names();
  const std::optional<ProfileRequest>& last = workspace().last_program;
  gpu_ = last ? last->options.gpu : workspace().machine_options.gpu;
  if (!last) return;
  program_ = last->command[0];
  arguments_ = joined(std::span(last->command).subspan(1), "\n");
  output_ = last->output;
  checks_ = last->options.check;
}

void ProgramForm::draw_fields() {
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  text_field("program path", program_, "an executable, or HIP source that has main",
             ImGui::GetContentRegionAvail().x - button_width("Browse…") - px(8));
  ImGui::SameLine();
  if (button("Browse…")) {
    workspace().wanted_task = {"Choose a program", "an executable, or HIP source that has main",
                               [this](const std::filesystem::path& path) { program_ = path; }, false};
  }

  heading("Arguments", "one on each line, exactly as the program gets it; there is no shell");
  lines_field("program arguments", arguments_, -4 * ImGui::GetFrameHeightWithSpacing() - px(2));

  heading("Output folder", "keeps the launch files, and replaces an earlier profile in it");
  text_field("output folder", output_, "a temporary one", 0);
  const std::string_view usual = "The GPU that its code is for";
  menu_button("program gpu", gpu_.empty() ? usual : gpu_, [&] {
    if (menu_item(usual, gpu_.empty())) gpu_.clear();
    for (const std::string& product : products_) {
      if (menu_item(product, product == gpu_)) gpu_ = product;
    }
  });
  ImGui::SameLine(0, px(16));
  checkbox("Check every launch for races", checks_);
  landmark("check", last_item());
}

void ProgramForm::submit() {
  std::vector<std::string> command{program_};
  for (const std::string_view line : split(arguments_, '\n')) command.emplace_back(line);
  if (command.back().empty()) command.pop_back();  // What follows the last line's end.
  ProfileRequest request = workspace().program_request(std::move(command));
  // The form has no fields for these options of the command line.
  if (const auto& last = workspace().last_program; last && last->command[0] == program_) {
    request.defines = last->defines;
    request.options.kernel = last->options.kernel;
  }
  request.options.gpu = gpu_;
  request.options.check = checks_;
  request.output = output_;
  workspace().run_program(request);
  open_ = false;
}

}  // namespace cdnasim::gui
