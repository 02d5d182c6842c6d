#include "ui/options/command.h"

#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/installation.h"
#include "sim/support/interrupts.h"

namespace cdnasim::ui {

Command Command::add_command(const std::string& name, const std::string& summary, const std::string& examples) {
  app_->require_subcommand(0, 1);
  Command added = *this;
  added.app_ = app_->add_subcommand(name, summary);
  added.examples(examples);
  return added;
}

void Command::examples(const std::string& lines) {
  app_->footer(
      fmt::format("Examples:\n{}\n\nkernels/ and the manual, docs/, are in {}", lines, data_folder().string()));
}

void Command::flag(const std::string& name, bool& value, const std::string& help) { app_->add_flag(name, value, help); }

void Command::switched(const std::string& name, const std::function<void()>& set, const std::string& help) {
  app_->add_flag_callback(name, set, help);
}

void Command::required(const std::string& name, std::filesystem::path& value, const std::string& help) {
  const auto set = [&value](const std::string& text) { value = text; };
  app_->add_option_function<std::string>(name, set, help)->required()->type_name("");
}

void Command::option(const std::string& name, const std::string& placeholder, std::string& value,
                     const std::string& help) {
  app_->add_option(name, value, help)->type_name(placeholder)->take_last();
}

void Command::option(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                     const std::string& help) {
  // An option takes one value each time, so that it cannot swallow the input that follows it, unless its
  // placeholder ends in "...".
  const std::size_t dots = placeholder.find("...");
  app_->add_option(name, values, help)
      ->type_name(placeholder.substr(0, dots))
      ->allow_extra_args(!name.starts_with('-') || dots != std::string::npos);
}

void Command::option(const std::string& name, std::int64_t& value, std::int64_t min, std::int64_t max,
                     const std::string& help) {
  app_->add_option(name, value, help)->type_name("N")->check(CLI::Range(min, max).description(""))->take_last();
}

void Command::parsed(const std::string& name, const std::string& placeholder,
                     const std::function<void(const std::string&)>& parse, const std::string& help) {
  const auto parse_all = [parse](const std::vector<std::string>& uses) { std::ranges::for_each(uses, parse); };
  app_->add_option_function<std::vector<std::string>>(name, parse_all, help)
      ->option_text(placeholder)
      ->allow_extra_args(false);
}

void Command::suggest(const std::string& name, std::vector<std::string> values) {
  (*suggestions_)[app_->get_option(name)] = std::move(values);
}

void Command::hide(const std::string& name) { app_->get_option(name)->group(""); }

std::vector<std::string> Command::next_words(const CLI::App& app, const std::string& previous,
                                             bool wants_option) const {
  const CLI::Option* before = previous.starts_with('-') ? app.get_option_no_throw(previous) : nullptr;
  if (before != nullptr && before->get_items_expected_max() > 0) return (*suggestions_)[before];
  std::vector<std::string> words;
  for (const CLI::Option* option : app.get_options()) {
    if (wants_option) {
      for (const std::string& name : option->get_snames()) words.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    } else if (option->get_positional()) {
      std::ranges::copy((*suggestions_)[option], std::back_inserter(words));
    }
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) words.push_back(command->get_name());
  return words;
}

std::vector<std::string> Command::completions(std::span<char* const> words) const {
  const std::string_view last = words.empty() ? "" : words.back();
  const CLI::App* app = app_;
  for (const CLI::App* command : app->get_subcommands(nullptr)) {
    if (words.size() > 1 && command->get_name() == words.front()) app = command;
  }
  auto next = next_words(*app, words.size() > 1 ? words[words.size() - 2] : "", last.starts_with('-'));
  std::erase_if(next, [&](const std::string& word) { return !word.starts_with(last); });
  return next;
}

void Command::trailing(std::vector<std::string>& words) { (*trailing_)[app_->get_name()] = &words; }

int Command::take_trailing(std::span<char* const> words) const {
  // A program without commands has its own name.
  const auto taker = trailing_->find(words.size() > 1 && trailing_->contains(words[1]) ? words[1] : app_->get_name());
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  if (taker == trailing_->end() || dashes == words.end()) return static_cast<int>(words.size());
  taker->second->assign(dashes + 1, words.end());
  return static_cast<int>(dashes - words.begin());
}

void Command::action(const std::function<ExitStatus()>& run) {
  app_->callback([run, status = status_] { *status = run(); });
}

int run_command_line(const std::string& program, const std::string& summary, int argc, char** argv,
                     const std::function<void(Command&)>& define) {
  end_cleanly_on_signals();
  ExitStatus status = ExitStatus::Done;
  const auto fail = [&](ExitStatus failure, const std::string& message) {
    std::fputs(fmt::format("{}: error: {}\n", program, message).c_str(), stderr);
    status = failure;
  };
  CLI::App app(summary, program);
  app.set_version_flag("--version", fmt::format("{} {}", program, version()));
  try {
    Command root(app, status);
    define(root);
    if (argc > 1 && std::string_view(argv[1]) == "--complete") {
      for (const std::string& word : root.completions({argv + 2, argv + argc})) std::puts(word.c_str());
      return 0;
    }
    app.parse(root.take_trailing({argv, argv + argc}), argv);
    if (app.get_require_subcommand_max() > 0 && app.get_subcommands().empty()) {
      fail(ExitStatus::BadInput, "a command is needed\n\n" + app.help());
    }
  } catch (const CLI::Success& success) {
    app.exit(success);
  } catch (const CLI::ParseError& error) {
    fail(ExitStatus::BadInput, fmt::format("{} (see --help)", error.what()));
  } catch (const KernelFault& fault) {
    fail(ExitStatus::KernelFault, fault.what());
  } catch (const std::bad_alloc&) {
    fail(ExitStatus::BadInput, "out of memory");
  } catch (const std::exception& error) {
    fail(ExitStatus::BadInput, error.what());
  }
  // A long write fails at once, and leaves nothing to flush.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    fail(ExitStatus::BadInput, "cannot write to standard output");
  }
  return static_cast<int>(status);
}

}  // namespace cdnasim::ui
