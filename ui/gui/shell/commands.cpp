#include "ui/gui/shell/commands.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/support/ranking.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/file_tasks.h"
#include "ui/gui/widgets/copying.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

enum class Needs : std::uint8_t { Nothing, ARun, ARunToExport };

struct FixedCommand {
  std::string_view name;
  void (*run)(Workspace&);
  Needs needs = Needs::ARun;
  std::optional<Key> key;  // It then works in every view.
  int direction = 1;       // Or 0 for either of its chords.
  std::string_view note;
};

template <FilePurpose kPurpose>
void ask_for(Workspace& workspace) {
  workspace.wanted_file = kPurpose;
}

void zoom_text(Workspace& workspace, float step) {
  float& zoom = workspace.preferences.number("zoom", 1);
  zoom = std::clamp(zoom + step, 0.75F, 2.5F);
}

void toggle_changes(Workspace& workspace) {
  float& shown = workspace.preferences.number("show changes", 0);
  shown = shown == 0;
}

void copy_pointed(Workspace& workspace) {
  std::string text = pointed_text();
  if (text.empty() && workspace.has_run() && workspace.selection.instruction != kNoInstruction)
    text = workspace.run().instruction(workspace.selection.instruction).text;
  copy_text(text);
  workspace.notice = "Copied " + text;
}

void copy_view(Workspace& workspace) {
  copy_text(text_where([](const DrawnText& piece) { return piece.layer == 0; }));
  workspace.notice = "Copied the text of the view.";
}

void cancel_or_dismiss(Workspace& workspace) {
  workspace.session.error().empty() ? workspace.cancel() : workspace.session.set_error({});
}

void show_layouts(Workspace& workspace) {
  workspace.view = View::Lds;
  workspace.wants_layout = true;
}

void show_counters(Workspace& workspace) {
  workspace.view = View::Code;
  workspace.page("counters") = 1;
}

void show_worst_line(Workspace& workspace) {
  if (!workspace.run().code.hottest.empty()) workspace.jump_to(workspace.run().code.hottest.front());
}

using enum Needs;
constexpr FixedCommand kFixedCommands[] = {
    {"Open…", ask_for<FilePurpose::Open>, Nothing, Key::Open},
    {"Run a program…", [](Workspace& w) { w.wants_program_form = true; }, Nothing, Key::RunProgram},
    {"Save the workspace…", ask_for<FilePurpose::Workspace>, ARunToExport, Key::SaveWorkspace},
    {"Save the assembly or schedule…", ask_for<FilePurpose::Save>, ARunToExport, Key::Save},
    {"Export the HTML report…", ask_for<FilePurpose::Report>, ARunToExport, Key::Report},
    {"Export a PNG of the view…", ask_for<FilePurpose::Picture>, ARunToExport},
    {"Copy the text of the view", copy_view, ARunToExport, Key::Copy, -1, "Ctrl+Shift+C"},
    {"Copy", copy_pointed, Nothing, Key::Copy, 1, "Ctrl+C"},
    {"Edit the launch…", [](Workspace& w) { w.wants_launch_form = true; }, Nothing, Key::Launch, 1,
     "L; --grid --block --arg --lds --kernel --register --full --values --budget --launch --memory --latency"},
    {"Try a change", toggle_changes, ARun, Key::Changes, 1, "T; defines, what-ifs and machine values; -D --set"},
    {"Fix the layout", show_layouts, ARun, {}, 1, "find a padding or swizzle that removes the bank conflicts"},
    {"Next bank conflict", [](Workspace& w) { w.step_through(w.run().code.conflicts, 1); }, ARun, Key::Conflict, 1,
     "N"},
    {"Previous bank conflict", [](Workspace& w) { w.step_through(w.run().code.conflicts, -1); }, ARun, Key::Conflict,
     -1, "Shift+N"},
    {"Go to the worst line", show_worst_line},
    {"Show the counters", show_counters},
    {"Show the selection on the timeline", [](Workspace& w) { w.zoom_to_selection(); }},
    {"Keep this result as a baseline", [](Workspace& w) { w.keep_baseline(w.shared_run()); }, ARun, Key::Baseline},
    {"Compare with a file…", ask_for<FilePurpose::Baseline>},
    {"Stop comparing", [](Workspace& w) { w.use_baseline(0); }},
    {"Open a measurement…", ask_for<FilePurpose::Measurement>, Nothing, {}, 1, "--against"},
    {"Go back", [](Workspace& w) { w.travel(-1); }, ARun, Key::Travel, -1, "Alt+←"},
    {"Go forward", [](Workspace& w) { w.travel(1); }, ARun, Key::Travel, 1, "Alt+→"},
    {"Set or remove a bookmark", [](Workspace& w) { w.toggle_bookmark(); }},
    {"Duplicate the instruction", [](Workspace& w) { w.duplicate_selected(); }},
    {"Delete the instruction", [](Workspace& w) { w.erase_selected(); }},
    {"Undo", [](Workspace& w) { w.session.undo(); }, Nothing, Key::Undo},
    {"Redo", [](Workspace& w) { w.session.redo(); }, Nothing, Key::Redo, 0},
    {"Read the files again", [](Workspace& w) { w.reload(); }, Nothing, Key::Reload},
    {"Cancel the run", cancel_or_dismiss, Nothing, Key::Cancel},
    {"Larger text", [](Workspace& w) { zoom_text(w, 0.125F); }, Nothing, Key::Scale, 1, "Ctrl+="},
    {"Smaller text", [](Workspace& w) { zoom_text(w, -0.125F); }, Nothing, Key::Scale, -1, "Ctrl+-"},
    {"Help", [](Workspace& w) { w.wants_help = true; }, Nothing, Key::Help, 0},
    {"Quit", [](Workspace& w) { w.quit(); }, Nothing, Key::Quit},
};

void add_fixed(std::vector<NamedCommand>& commands, Workspace& workspace, bool exports) {
  for (const FixedCommand& fixed : kFixedCommands) {
    if ((fixed.needs == ARunToExport) != exports || (fixed.needs != Nothing && !workspace.has_run())) continue;
    commands.push_back({std::string(fixed.name),
                        std::string(fixed.note.empty() && fixed.key ? keys_of(*fixed.key) : fixed.note),
                        [&workspace, run = fixed.run] { run(workspace); }});
  }
}

/// The run may be replaced while the palette is open, and what belongs to the old one then does nothing.
void add_findings(std::vector<NamedCommand>& commands, Workspace& workspace) {
  for (const Finding& finding : workspace.run().findings) {
    const auto add = [&](std::string name, const std::string& note, void (Workspace::*act)(const Finding&)) {
      commands.push_back({std::move(name), note, [&workspace, finding, act, id = workspace.run().id] {
                            if (workspace.run().id == id) (workspace.*act)(finding);
                          }});
    };
    add("Show the finding: " + title_of_kind(finding.kind), finding.message, &Workspace::jump_to);
    if (workspace.can_apply(finding))
      add("Apply the fix: " + title_of_kind(finding.kind), finding.fix, &Workspace::apply);
  }
}

void add_changes(std::vector<NamedCommand>& commands, Workspace& workspace) {
  Session& session = workspace.session;
  for (const WhatIf& what_if : what_ifs()) {
    if (what_if.settings.empty()) continue;
    const std::string name = "What if: " + what_if.name;
    commands.push_back(
        {name, what_if.description, [&session, &what_if, name] { session.set_values(what_if.settings, name); }});
  }
  for (const std::string& gpu : product_names())
    commands.push_back({"Switch to " + gpu, "--gpu", [&session, gpu] { session.set_gpu(gpu); }});
  for (const KeptBaseline& kept : workspace.baselines.all()) {
    if (kept.name.empty()) continue;
    commands.push_back({"Compare with " + kept.name, "a baseline",
                        [&workspace, id = kept.variant.id] { workspace.use_baseline(id); }});
  }
  for (const Bookmark& bookmark : workspace.bookmarks) {
    if (!workspace.is_listed(bookmark)) continue;
    commands.push_back({"Go to the bookmark: " + bookmark.name, "cycle " + with_commas(bookmark.place.selection.cursor),
                        [&workspace, bookmark] { workspace.visit(bookmark); }});
  }
}

std::vector<NamedCommand> typed_commands(const std::string& query, Workspace& workspace) {
  if (!workspace.has_run()) return {};
  if (const auto number = parse_integer(query); number && *number >= 0) {
    const int line = static_cast<int>(std::min<std::int64_t>(*number, std::numeric_limits<int>::max()));
    return {{"Go to line " + query, "of the assembly",
             [&workspace, line] { workspace.jump_to(instruction_on_line(workspace.run().program(), line)); }},
            {"Go to cycle " + query, "", [&workspace, cycle = *number] {
               workspace.go_to(at_moment(workspace.timeline(), workspace.selection, cycle));
               workspace.view = View::Timeline;
             }}};
  }
  const std::size_t equals = query.find('=');
  if (equals == std::string::npos || equals == 0) return {};
  const std::string name(trim(query.substr(0, equals))), value(trim(query.substr(equals + 1)));
  if (!contains(name, "."))
    return {{"Define " + query, "compile and run",
             [&workspace, name, value] { workspace.session.set_define(name, value); }}};
  const std::string setting = name + "=" + value;
  return {{"Set " + setting, "a machine value",
           [&workspace, setting] { workspace.session.set_values({setting}, "Set " + setting); }}};
}

}  // namespace

void follow_command_keys(Workspace& workspace) {
  if (pressed(Key::Palette)) workspace.wants_palette = true;
  if (const int digit = pressed_digit(); digit >= 0 && digit < std::ssize(kViewNames)) {
    workspace.view = static_cast<View>(digit);
    drop_focus();
  }
  for (const FixedCommand& fixed : kFixedCommands) {
    const int direction = fixed.key ? pressed(*fixed.key) : 0;
    if (direction != 0 && direction != -fixed.direction && (fixed.needs == Nothing || workspace.has_run()))
      fixed.run(workspace);
  }
}

std::vector<NamedCommand> export_commands(Workspace& workspace) {
  std::vector<NamedCommand> commands;
  add_fixed(commands, workspace, true);
  for (const std::string& table : tables_on_show()) {
    commands.push_back({"Export as CSV: " + table, "", [&workspace, table] {
                          request_table(table, [&workspace](const Sheet& sheet) {
                            workspace.wanted_task = sheet_task(sheet, workspace);
                          });
                        }});
  }
  return commands;
}

std::vector<NamedCommand> all_commands(Workspace& workspace, const std::vector<Example>& examples) {
  std::vector<NamedCommand> commands;
  if (workspace.has_run()) add_findings(commands, workspace);
  add_fixed(commands, workspace, false);
  std::ranges::move(export_commands(workspace), std::back_inserter(commands));
  for (std::size_t view = 0; view < kViewNames.size(); ++view) {
    commands.push_back({fmt::format("View: {}", kViewNames[view]), std::to_string(view + 1),
                        [&workspace, view] { workspace.view = static_cast<View>(view); }});
  }
  if (workspace.has_run()) add_changes(commands, workspace);
  const std::vector<NamedCommand> named = commands;
  for (const Control& control : buttons_on_show()) {
    if (control.name.starts_with("view ") || std::ranges::count(named, control.name, &NamedCommand::name) > 0) continue;
    commands.push_back({control.name, control.hint, [id = control.id] { press_control(id); }});
  }
  for (const Example& example : examples) {
    commands.push_back({"Open the example " + (std::filesystem::path(example.group) / example.file.stem()).string(),
                        example.summary, [&workspace, file = example.file] { workspace.open(file); }});
  }
  return commands;
}

std::vector<NamedCommand> commands_for(std::string_view query, const std::vector<NamedCommand>& all,
                                       Workspace& workspace) {
  const std::string wanted = lower_case(trim(query));
  const auto has_every_word = [words = split(wanted, ' ')](const std::string& text) {
    return std::ranges::all_of(words, [&](std::string_view word) { return contains(text, word); });
  };
  const auto likeness = [&](const NamedCommand& command) {
    const std::string name = lower_case(command.name);
    return name.starts_with(wanted) ? 3
           : has_every_word(name)   ? 2
                                    : has_every_word(name + " " + lower_case(command.note));
  };
  std::vector<NamedCommand> found;
  std::ranges::copy_if(all, std::back_inserter(found), likeness);
  rank_by(found, likeness);
  const std::vector<NamedCommand> typed = typed_commands(std::string(trim(query)), workspace);
  found.insert(found.begin(), typed.begin(), typed.end());
  return found;
}

}  // namespace cdnasim::gui
