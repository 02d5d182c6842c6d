// A narrow view of CLI11, which takes ten seconds to compile in each file that includes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace cdnasim::ui {

enum class ExitStatus : std::uint8_t { Done = 0, Findings = 1, BadInput = 2, KernelFault = 3 };

/// A name such as "--gpu" or "-D,--define" is an option; one such as "INPUT" is positional.
/// The variables must live as long as the action: keep them in a shared_ptr that it captures.
class Command {
 public:
  Command(CLI::App& app, ExitStatus& status) : app_(&app), status_(&status) {}

  Command add_command(const std::string& name, const std::string& summary, const std::string& examples);

  /// Ends the help with these lines.
  void examples(const std::string& lines);

  void flag(const std::string& name, bool& value, const std::string& help);
  void switched(const std::string& name, const std::function<void()>& set, const std::string& help);
  void required(const std::string& name, std::filesystem::path& value, const std::string& help);
  void option(const std::string& name, const std::string& placeholder, std::string& value, const std::string& help);
  void option(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
              const std::string& help);
  void option(const std::string& name, std::int64_t& value, std::int64_t min, std::int64_t max,
              const std::string& help);

  /// `parse` is called for each use, and may throw InputError.
  void parsed(const std::string& name, const std::string& placeholder,
              const std::function<void(const std::string&)>& parse, const std::string& help);

  /// The values that the shell offers for an option that has been added.
  void suggest(const std::string& name, std::vector<std::string> values);

  /// Leaves an option that has been added out of the help.
  void hide(const std::string& name);

  /// What follows "--", word for word.
  void trailing(std::vector<std::string>& words);

  void action(const std::function<ExitStatus()>& run);

  /// What the last of `words`, the arguments typed so far, may become. Empty where only a file's name can.
  std::vector<std::string> completions(std::span<char* const> words) const;

  /// Hands the words after "--" to a command that takes them, and returns how many are left to parse.
  int take_trailing(std::span<char* const> words) const;

 private:
  using Suggestions = std::map<const CLI::Option*, std::vector<std::string>>;
  using Trailing = std::map<std::string, std::vector<std::string>*>;  ///< By command.

  std::vector<std::string> next_words(const CLI::App& app, const std::string& previous, bool wants_option) const;

  CLI::App* app_;
  ExitStatus* status_;
  std::shared_ptr<Suggestions> suggestions_ = std::make_shared<Suggestions>();  ///< Shared with the subcommands.
  std::shared_ptr<Trailing> trailing_ = std::make_shared<Trailing>();
};

/// Parses the arguments for the commands that `define` adds, runs one, and reports errors on standard error.
/// `PROGRAM --complete WORD...` prints the completions instead, for the scripts in cmake/completion.
int run_command_line(const std::string& program, const std::string& summary, int argc, char** argv,
                     const std::function<void(Command&)>& define);

}  // namespace cdnasim::ui
