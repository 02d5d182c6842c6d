#include "sim/tools/profile/journal.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "sim/support/archive.h"
#include "sim/support/files.h"

namespace cdnasim {

void fields(auto& archive, ProfileOptions& it) {
  archive(it.gpu, it.settings, it.kernel, it.check, it.show_progress, it.hold_device_output, it.threads,
          it.max_instructions, it.check_workgroups, it.check_budget);
}

void fields(auto& archive, ProfiledFinding& it) {
  archive(it.kind, it.severity, it.lines, it.where, it.message, it.fix);
}

void fields(auto& archive, TimedLaunch& it) {
  archive(it.kernel, it.symbol, it.grid, it.block, it.dynamic_lds, it.time.time_us, it.time.noise, it.time.cycles,
          it.time.clock_mhz, it.time.cache_state, it.limiter, it.counters, it.findings, it.launch_file);
}

namespace profiling {
namespace {

using EntryLength = std::uint64_t;

std::filesystem::path journal_of(const Session& session) { return std::filesystem::path(session.folder) / "journal"; }
std::filesystem::path settings_in(const std::filesystem::path& folder) { return folder / "session"; }

}  // namespace

void fields(auto& archive, JournalEntry& it) {
  archive(it.kind, it.process, it.number, it.text);
  if (it.kind == JournalEntry::Kind::Timed || it.kind == JournalEntry::Kind::Checked) archive(it.launch);
}

void write_session(const Session& session) {
  ArchiveWriter archive;
  archive(session.options, session.staging, session.owner);
  write_file(settings_in(session.folder), archive.output());
  write_file(journal_of(session), "");
}

Session current_session() {
  const char* folder = std::getenv(kSessionVariable);
  if (folder == nullptr) return {};
  Session session{.folder = folder};
  const std::string bytes = read_file(settings_in(folder), kMiB);
  ArchiveReader archive(bytes);
  archive(session.options, session.staging, session.owner);
  return session;
}

void append(const Session& session, JournalEntry entry) {
  if (session.folder.empty()) return;
  entry.process = getpid();
  ArchiveWriter archive;
  archive(entry);
  const EntryLength length = archive.output().size();
  const std::string bytes = std::string(reinterpret_cast<const char*>(&length), sizeof length) + archive.output();
  // One write, so that the entries of several processes do not mix.
  const int file = open(journal_of(session).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  errno = file < 0 ? errno : ENOSPC;
  const bool written = file >= 0 && write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
  const int cause = errno;
  if (file >= 0) close(file);
  if (!written) throw InputError(journal_of(session), 0, std::string("cannot write: ") + std::strerror(cause));
}

JournalReader::JournalReader(const Session& session) : file_(journal_of(session)) {}

std::vector<JournalEntry> JournalReader::take() {
  std::vector<JournalEntry> entries;
  const std::uint64_t size = std::filesystem::file_size(file_);
  std::ifstream stream(file_, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(position_));
  for (EntryLength length = 0; position_ + sizeof length <= size; position_ += sizeof length + length) {
    stream.read(reinterpret_cast<char*>(&length), sizeof length);
    if (length > size - position_ - sizeof length) break;
    std::string bytes(length, '\0');
    stream.read(bytes.data(), std::ssize(bytes));
    ArchiveReader archive(bytes);
    archive(entries.emplace_back());
  }
  return entries;
}

}  // namespace profiling
}  // namespace cdnasim
