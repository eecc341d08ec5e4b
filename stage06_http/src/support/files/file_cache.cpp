#include "http/support/files/file_cache.h"

namespace web {

const File* FileCache::Find(const std::string& root, const std::string& path,
                            TimePoint requested_at) {
  const auto found = entries_.find(path);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;

  // A check that began after the request arrived has seen every write that finished
  // before it was sent. So one stat() serves a whole batch of requests.
  if (entry.checked_at > requested_at) return &entry.file;

  entry.checked_at = Clock::now();
  struct stat info {};
  if (entry.checked_at < entry.expires_at && stat((root + path).c_str(), &info) == 0 &&
      FileVersion(info) == entry.version) {
    return &entry.file;
  }
  memory_ -= MemoryOf(*found);
  entries_.erase(found);
  return nullptr;
}

void FileCache::Keep(const std::string& path, const File& file, FileVersion version,
                     TimePoint read_at) {
  // A full cache is emptied. Each popular file is back after one request.
  if (memory_ >= kMaxMemory) *this = {};

  const auto [entry, is_new] =
      entries_.emplace(path, Entry{file, version, read_at + kMaxAge, TimePoint::min()});
  if (is_new) memory_ += MemoryOf(*entry);
}

size_t FileCache::MemoryOf(const Entries::value_type& entry) {
  constexpr size_t kOverhead = 700;  // The node, the fields and malloc's own, roughly.
  return kOverhead + entry.first.size() + entry.second.file.bytes.size;
}

}  // namespace web
