// FileCache keeps small Files in memory, ready to be sent, and never returns a stale
// one: a request that is sent after a write has finished gets the new bytes.
// StaticFiles gives each thread its own, which lasts as long as the thread. So no lock.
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

  // Timestamps can be coarse, so a second write within one tick would not show. A file
  // is kept only when it has been left alone for this long.
  static constexpr std::chrono::seconds kSettlingTime{2};

  // The file `root + path` as it was at `requested_at` or later, or null if that is not
  // here. The pointer lasts until the next call.
  const File* Find(const std::string& root, const std::string& path,
                   TimePoint requested_at);

  // Keeps `file` if it has settled. `now` must have been taken before it was opened.
  void Keep(const std::string& path, const File& file, FileVersion version,
            std::chrono::system_clock::time_point now);

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    File file;
    FileVersion version;
    TimePoint checked_at;  // Just before the last stat() that found `version`.
  };
  using Entries = std::unordered_map<std::string, Entry>;

  static size_t MemoryOf(const Entries::value_type& entry);

  Entries entries_;
  size_t memory_ = 0;
};

}  // namespace web
