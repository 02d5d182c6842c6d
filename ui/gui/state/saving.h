// What saving writes, and where it may. Nothing else in the visualizer writes a user's source.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

struct SavedFile {
  std::filesystem::path path;
  std::string text;
  bool replaces = false;
  std::filesystem::path copy_of;  ///< If given, in place of `text`.
};

/// What the file dialog asks for, and what is then done.
struct FileTask {
  std::string title, note;
  std::function<void(const std::filesystem::path&)> open;  ///< For a task that writes nothing.
  bool takes_folders = true;

  // For one that writes. Both functions throw InputError, and `write` is called once the user has agreed to replace.
  std::filesystem::path suggestion;
  std::function<std::vector<SavedFile>(const std::filesystem::path&)> files;
  std::function<void(const std::vector<SavedFile>&)> write;
};

/// A file of a kind that its `ending` tells, which a name with none gets. Throws InputError for another ending.
SavedFile exported_file(std::filesystem::path path, std::string_view ending, std::string text = {});

/// Throws InputError if `path` holds something other than a launch.
SavedFile exported_launch(const std::filesystem::path& path, const Launch& launch);

/// The schedule of `variant`, or its assembly and the launch of `run`. A name with no ending gets the usual one.
/// Data that lies in a temporary folder is copied beside the launch. Throws InputError if `path` names another kind of
/// file.
std::vector<SavedFile> files_to_save(const Run& run, const Variant& variant, std::filesystem::path path);

/// Throws InputError.
void write_saved(const SavedFile& file);

std::filesystem::path suggested_save_path(const Run& run, const Variant& variant);

/// The launch file that was saved with this assembly, or else `input` itself.
std::filesystem::path with_saved_launch(const std::filesystem::path& input);

/// For a file that `option` names. Throws InputError if it holds something that does not start with `signature`.
void check_output(std::string_view option, const std::filesystem::path& path, std::string_view signature);

}  // namespace cdnasim::gui
