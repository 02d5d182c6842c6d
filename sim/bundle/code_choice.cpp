#include "sim/bundle/code_choice.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include <elf.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

/// Each usual mode, and its opposite.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kModes{
    {{":sramecc+", ":sramecc-"}, {":xnack-", ":xnack+"}}};

/// By name. A section of zeros has no bytes.
std::multimap<std::string_view, std::string_view> sections_of(std::string_view elf, const std::string& file) {
  const auto part = [&](std::uint64_t offset, std::uint64_t size) {
    if (offset > elf.size() || size > elf.size() - offset) throw InputError(file, 0, "it is truncated or damaged");
    return elf.substr(offset, size);
  };
  const auto read = [&]<class Record>(std::uint64_t offset, Record record) {
    part(offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  };
  const Elf64_Ehdr header = read(0, Elf64_Ehdr{});
  const auto section = [&](std::uint64_t index) {
    return read(header.e_shoff + index * sizeof(Elf64_Shdr), Elf64_Shdr{});
  };
  if (header.e_shoff == 0) return {};
  // Numbers that are too large for the file's header are in that of the first section.
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
  const Elf64_Shdr table = section(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section(0).sh_link);
  const std::string_view names = part(table.sh_offset, table.sh_size);
  std::multimap<std::string_view, std::string_view> sections;
  for (std::uint64_t index = 1; index < count; ++index) {
    constexpr std::size_t kLongestName = 64;
    const Elf64_Shdr one = section(index);
    const std::string_view name = names.substr(std::min<std::size_t>(one.sh_name, names.size()), kLongestName);
    sections.emplace(name.substr(0, name.find('\0')),
                     one.sh_type == SHT_NOBITS ? "" : part(one.sh_offset, one.sh_size));
  }
  return sections;
}

}  // namespace

std::string processor_in(std::string_view target_id) {
  const std::size_t start = target_id.find("gfx");
  if (start == std::string_view::npos) return {};
  target_id.remove_prefix(start);
  return std::string(target_id.substr(0, target_id.find_first_of(":+,\"' \t\n")));
}

bool runs_on(std::string_view processor, std::string_view gpu) {
  return processor == gpu || (processor == "gfx9-4-generic" && (gpu == "gfx942" || gpu == "gfx950"));
}

bool suits_modes(std::string_view target_id, std::string_view gpu) {
  return std::ranges::none_of(kModes, [&](const auto& mode) {
    return contains(target_id, contains(gpu, mode.second) ? mode.first : mode.second);
  });
}

const BundleEntry* best_entry(const std::vector<BundleEntry>& entries, std::string_view gpu) {
  const std::string own = processor_in(gpu);
  const auto rank = [&](const BundleEntry& entry) {
    const std::string processor = processor_in(entry.id);
    return std::tuple(runs_on(processor, own), suits_modes(entry.id, gpu), processor == own,
                      std::ranges::count(entry.id, ':'));
  };
  const auto best = std::ranges::max_element(entries, {}, rank);
  return best != entries.end() && std::get<0>(rank(*best)) ? &*best : nullptr;
}

void for_each_bundle_in_host_file(const SharedBytes& elf, const std::string& file, const BundleVisitor& visit) {
  const auto sections = sections_of(elf.view, file);
  if (sections.contains(".rocm_kpack_ref")) {
    throw InputError(file, 0,
                     "its kernels have been moved to kpack archives (in a folder .kpack of that installation), which "
                     "are not read; give a code object, or a build of the library that holds its kernels");
  }
  const auto [first, last] = sections.equal_range(".hip_fatbin");
  if (first == last && sections.contains(".llvm.offloading")) {
    throw InputError(file, 0,
                     "its GPU code is not linked yet; give the program or library, or build without -fgpu-rdc");
  }
  for (auto section = first; section != last; ++section) for_each_bundle(elf.part(section->second), file, visit);
}

}  // namespace cdnasim::load
