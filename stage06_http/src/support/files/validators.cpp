#include "http/support/files/validators.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "http/support/http_date.h"

namespace web {

using namespace std::chrono_literals;

namespace {

std::string TagOfContent(std::string_view bytes) {
  return fmt::format("\"{:x}-{:x}\"", std::hash<std::string_view>()(bytes), bytes.size());
}

// Without the device number, which differs between machines that share a folder.
std::string TagOfStatus(const struct stat& info) {
  const FileVersion version(info);
  return fmt::format("\"{:x}-{:x}-{:x}\"", version.inode, version.ctime_ns, version.size);
}

Validators WithDate(const std::string& etag, time_t changed, time_t date_to_send) {
  return {etag, changed,
          fmt::format("ETag: {}\r\nLast-Modified: {}\r\n", etag,
                      FormatHttpDate(date_to_send))};
}

}  // namespace

FileVersion::FileVersion(const struct stat& info)
    : device(info.st_dev),
      inode(info.st_ino),
      size(info.st_size),
      ctime_ns(info.st_ctim.tv_sec * 1'000'000'000 + info.st_ctim.tv_nsec) {}

bool FileVersion::HasSettled(WallTime now) const {
  return now.time_since_epoch() - std::chrono::nanoseconds(ctime_ns) >= 2s;
}

Validators Validators::OfContent(std::string_view bytes) {
  const std::string etag = TagOfContent(bytes);
  return {etag, std::nullopt, "ETag: " + etag + "\r\n"};
}

Validators Validators::OfStatus(const struct stat& info) {
  const time_t date = std::min(info.st_ctime, time(nullptr));  // HTTP allows no later.
  return WithDate(TagOfStatus(info), info.st_ctime, date);
}

Validators Validators::OfStaticFile(const struct stat& info,
                                    std::optional<std::string_view> content,
                                    WallTime now) {
  // Until a second is over, the file can change again and keep its date. So until then we
  // send an earlier date, which will not match. File times lag by up to 10 ms.
  const time_t last_whole_second = std::chrono::system_clock::to_time_t(now - 1010ms);
  return WithDate(content ? TagOfContent(*content) : TagOfStatus(info), info.st_ctime,
                  std::min(info.st_ctime, last_whole_second));
}

// The kernel sees a write through a mapping only if the page is write-protected, and it
// protects a changed page again only when it starts to write that page to the disk. So we
// ask for that now. For a file with no unsaved pages, the call does nothing.
void TrackMappedWrites(const UniqueFd& fd) {
  constexpr off_t kMaxBytes = 64 * 1024 * 1024;  // It bounds the wait for the disk.
  sync_file_range(fd.get(), 0, kMaxBytes,
                  SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
}

}  // namespace web
