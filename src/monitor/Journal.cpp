// A journal is a file of counters, and a file of fields that each start with their length.
#include "monitor/Journal.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace lanewise::monitor {
namespace {

/// A program may have been linked with the runtime of another release. Change this with the format,
/// or with how instrumentation numbers its sites.
constexpr StringLiteral format = "lanewise journal 1";
constexpr StringLiteral fieldsExtension = ".journal", countersExtension = ".counters";
/// Later records share the last counter. The file is sparse.
constexpr uint64_t mostRecords = 1 << 20;

template <class T> StringRef bytesOf(const T &value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// One write, so that the fields of a forked process do not come between them.
/// The file is not kept open, since a program may have more kernels than it can have open files.
std::error_code append(const std::string &path, ArrayRef<StringRef> fields) {
  std::string bytes;
  for (const StringRef field : fields)
    (bytes += bytesOf(uint64_t(field.size()))) += field;
  std::error_code problem;
  raw_fd_ostream out(path, problem, fs::OF_Append);
  if (problem)
    return problem;
  out.SetUnbuffered();
  out << bytes;
  problem = out.error();
  out.clear_error();
  return problem;
}

/// Fails if the process was killed while it wrote them.
bool take(StringRef &bytes, MutableArrayRef<StringRef> fields) {
  for (StringRef &field : fields) {
    if (bytes.size() < sizeof(uint64_t))
      return false;
    const auto size = support::endian::read<uint64_t>(bytes.data(), endianness::native);
    field = bytes.substr(sizeof size, size);
    bytes = bytes.drop_front(sizeof size + field.size());
    if (field.size() != size)
      return false;
  }
  return true;
}

template <class T> void read(StringRef field, T &value) {
  copy(field.take_front(sizeof value), reinterpret_cast<char *>(&value));
}

Error readJournal(const std::string &path, std::vector<JournalContents> &all) {
  const auto text = MemoryBuffer::getFile(path);
  const auto counters = MemoryBuffer::getFile(path + countersExtension, false, false);
  if (!text || !counters)
    return createFileError(path, text ? counters.getError() : text.getError());
  StringRef rest = (*text)->getBuffer();
  std::array<StringRef, 6> head;
  if (!take(rest, head))
    return Error::success();
  if (head[0] != format)
    return usageError("the program uses the runtime of another release of lanewise");
  JournalContents &journal =
      all.emplace_back(JournalContents{{head[1].str(), head[2].str()}, head[5].str()});
  read(head[3], journal.sites);
  read(head[4], journal.localSize);
  for (std::array<StringRef, 4> fields; take(rest, fields);) {
    Record &record = journal.records.emplace_back();
    read(fields[0], static_cast<RecordFacts &>(record));
    std::tie(record.origin, record.allocatedAt, record.freedAt) =
        std::tie(fields[1], fields[2], fields[3]);
  }
  const ArrayRef words(reinterpret_cast<const uint64_t *>((*counters)->getBufferStart()),
                       (*counters)->getBufferSize() / sizeof(uint64_t));
  if (journal.records.empty() && words[Records] != 0)
    return errorAt({path}, "the program could not write its findings there");
  journal.counters = words.drop_back(mostRecords - std::min(words[Records], mostRecords));
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<Journal>> Journal::create(const Watch &watch,
                                                   const KernelDescription &kernel,
                                                   const probe::Plan &plan,
                                                   const Size3 &localSize) {
  auto journal = std::make_unique<Journal>();
  journal->firstRecordCounter = fixedCounters + plan.counters;
  const uint64_t size = (journal->firstRecordCounter + mostRecords) * sizeof(uint64_t);
  const std::string path = formatv("{0}/{1:x16}-{2}{3}", watch.folder,
                                   std::chrono::steady_clock::now().time_since_epoch().count(),
                                   gettid(), fieldsExtension);
  SmallString<128> folder;
  std::ignore = fs::current_path(folder);
  int counters = -1;
  std::error_code problem =
      fs::openFileForReadWrite(path + countersExtension, counters, fs::CD_CreateNew, fs::OF_None);
  const scope_exit closeCounters([&] { close(counters); });
  if (!problem)
    problem = fs::resize_file_sparse(counters, size);
  if (!problem)
    journal->counters = {counters, fs::mapped_file_region::readwrite, size, 0, problem};
  if (!problem)
    problem = append(path, {format, kernel.bitcode, kernel.source, bytesOf(plan.sites.size()),
                            bytesOf(localSize), folder});
  if (problem)
    return errorAt({watch.folder}, "cannot write a journal there: " + problem.message());
  journal->path = path;
  return journal;
}

std::atomic<uint64_t> &Journal::counter(uint64_t index) const {
  return reinterpret_cast<std::atomic<uint64_t> *>(counters.data())[index];
}

uint64_t Journal::counterFor(const RecordKey &key, function_ref<void(Record &)> describe) {
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = known.try_emplace(key);
  if (isNew) {
    Record record{{key}};
    describe(record);
    entry->second = record.counter =
        firstRecordCounter + std::min(counter(Records)++, mostRecords - 1);
    // If this fails, the reader finds fewer records than `Records` says.
    std::ignore = append(
        path, {bytesOf<RecordFacts>(record), record.origin, record.allocatedAt, record.freedAt});
  }
  return entry->second;
}

Expected<std::vector<JournalContents>> readJournals(StringRef folder) {
  std::vector<std::string> paths;
  std::error_code problem;
  for (fs::directory_iterator each(folder, problem), end; !problem && each != end;
       each.increment(problem))
    if (sys::path::extension(each->path()) == fieldsExtension)
      paths.push_back(each->path());
  if (problem)
    return createFileError(folder, problem);
  sort(paths);
  std::vector<JournalContents> journals;
  for (const std::string &path : paths)
    if (Error error = readJournal(path, journals))
      return error;
  return journals;
}

} // namespace lanewise::monitor
