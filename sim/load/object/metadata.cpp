#include "sim/load/object/metadata.h"

#include <limits>

#include <llvm/BinaryFormat/MsgPackReader.h>

#include "sim/support/error.h"

namespace cdnasim::load {
namespace {

using llvm::msgpack::Type;

/// Reads a document in one pass: a library's metadata can be too large to hold as a tree.
class Cursor {
 public:
  Cursor(std::string_view document, const std::string& file) : reader_(llvm::StringRef(document)), file_(file) {}

  std::string_view text() { return next(Type::String).Raw; }

  int number() {
    const llvm::msgpack::Object item = next();
    const bool fits = item.UInt <= std::numeric_limits<int>::max() / 2;
    if ((item.Kind != Type::UInt && item.Kind != Type::Int) || !fits) damaged("a size or a count is out of range");
    return static_cast<int>(item.UInt);
  }

  template <class ReadItem>
  void list(const ReadItem& read_item) {
    for (std::size_t left = next(Type::Array).Length; left > 0; --left) read_item();
  }

  /// `read_value` gets each key, and must read or skip its value.
  template <class ReadValue>
  void map(const ReadValue& read_value) {
    for (std::size_t left = next(Type::Map).Length; left > 0; --left) read_value(text());
  }

  void skip() {
    for (std::size_t left = 1; left > 0; --left) {
      const llvm::msgpack::Object item = next();
      if (item.Kind == Type::Array) left += item.Length;
      if (item.Kind == Type::Map) left += 2 * item.Length;
    }
  }

 private:
  [[noreturn]] void damaged(const std::string& cause) const {
    throw InputError(file_, 0, "the kernel metadata is damaged: " + cause);
  }

  llvm::msgpack::Object next() {
    llvm::msgpack::Object item;
    llvm::Expected<bool> read = reader_.read(item);
    if (!read) damaged(llvm::toString(read.takeError()));
    if (!*read) damaged("it ends too early");
    return item;
  }

  llvm::msgpack::Object next(Type type) {
    const llvm::msgpack::Object item = next();
    if (item.Kind != type) damaged("a value has the wrong type");
    return item;
  }

  llvm::msgpack::Reader reader_;
  const std::string& file_;
};

KernelArgument read_argument(Cursor& cursor) {
  KernelArgument argument;
  cursor.map([&](std::string_view key) {
    if (key == ".name") {
      // Clang adds this to a parameter that it passes as another type.
      argument.name = cursor.text();
      argument.name = argument.name.substr(0, argument.name.find(".coerce"));
    } else if (key == ".value_kind") {
      argument.kind = cursor.text();
    } else if (key == ".offset" || key == ".size") {
      (key == ".size" ? argument.size : argument.offset) = cursor.number();
    } else {
      cursor.skip();
    }
  });
  return argument;
}

constexpr std::pair<std::string_view, int KernelMetadata::*> kNumbers[] = {
    {".vgpr_count", &KernelMetadata::vgprs},
    {".sgpr_count", &KernelMetadata::sgprs},
    {".kernarg_segment_size", &KernelMetadata::kernarg_bytes},
    {".max_flat_workgroup_size", &KernelMetadata::max_workgroup_size},
};

void read_kernel(Cursor& cursor, Metadata& metadata) {
  KernelMetadata kernel;
  std::string_view symbol;
  cursor.map([&](std::string_view key) {
    const auto* number = std::ranges::find_if(kNumbers, [&](const auto& row) { return row.first == key; });
    if (number != std::end(kNumbers)) {
      kernel.*number->second = cursor.number();
    } else if (key == ".symbol") {
      symbol = cursor.text();
    } else if (key == ".args") {
      cursor.list([&] { kernel.arguments.push_back(read_argument(cursor)); });
    } else if (key == ".reqd_workgroup_size") {
      std::size_t axis = 0;
      cursor.list([&] { kernel.required_workgroup_size[axis++ % 3] = cursor.number(); });
    } else {
      cursor.skip();
    }
  });
  metadata.kernels[symbol] = std::move(kernel);
}

}  // namespace

Metadata read_metadata(const std::vector<std::string_view>& documents, const std::string& file) {
  Metadata metadata;
  for (const std::string_view document : documents) {
    Cursor cursor(document, file);
    cursor.map([&](std::string_view key) {
      if (key == "amdhsa.printf") return cursor.list([&] { metadata.printf_formats.emplace_back(cursor.text()); });
      if (key != "amdhsa.kernels") return cursor.skip();
      cursor.list([&] { read_kernel(cursor, metadata); });
    });
  }
  return metadata;
}

}  // namespace cdnasim::load
