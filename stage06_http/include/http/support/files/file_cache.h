// FileCache keeps small Files in memory, ready to be sent. A request that is sent after a
// write() has finished gets the new bytes.
// StaticFiles gives each thread a cache of its own, so there is no lock.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>

#include "epoll/clock.h"
#include "http/files/file.h"

namespace web {

class FileCache {
 public:
  static constexpr size_t kMaxMemory = 32 * 1024 * 1024;

  // stat() may not show a write through a shared mapping, so every entry also expires.
  static constexpr std::chrono::seconds kMaxAge{1};

  // Returns the file `root + path` as it was at `requested_at` or later, or null if the
  // cache does not have that. The pointer is valid until the next call.
  const File* Find(const std::string& root, const std::string& path,
                   TimePoint requested_at);

  // `read_at` must have been taken before the file was read.
  void Keep(const std::string& path, const File& file, FileVersion version,
            TimePoint read_at);

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    File file;
    FileVersion version;
    TimePoint expires_at;
    TimePoint checked_at;  // Just before the last stat() that found `version`.
  };
  using Entries = std::unordered_map<std::string, Entry>;

  static size_t MemoryOf(const Entries::value_type& entry);

  Entries entries_;
  size_t memory_ = 0;
};

}  // namespace web
