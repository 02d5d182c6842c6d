// An auditing library for the dynamic linker (rtld-audit(7)). Wherever a program looks for the HIP runtime, it gets the
// stand-in that lies beside this file.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include <dlfcn.h>
#include <link.h>

extern "C" {

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, std::uintptr_t* /*cookie*/, unsigned flag) {
  constexpr char kRuntime[] = "libamdhip64.so";
  constexpr int kStem = sizeof kRuntime - 1, kWithMajor = kStem + 2;
  const char* slash = std::strrchr(name, '/');
  const char* file = slash != nullptr ? slash + 1 : name;
  Dl_info self{};
  if (flag != LA_SER_ORIG || std::strncmp(file, kRuntime, kStem) != 0 ||
      dladdr(reinterpret_cast<void*>(&la_objsearch), &self) == 0)
    return const_cast<char*>(name);
  // The dynamic linker holds its lock until it has copied this.
  static char path[PATH_MAX];
  const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  const bool known_major = file[kStem] == '.' && file[kStem + 1] >= '5' && file[kStem + 1] <= '7';
  std::snprintf(path, sizeof path, "%.*s/%.*s", folder, self.dli_fname, known_major ? kWithMajor : kStem, file);
  return path;
}

}  // extern "C"
