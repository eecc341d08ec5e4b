#include "http/support/files/load_static_file.h"

#include "http/support/files/content_type.h"

namespace web {

File LoadStaticFile(UniqueFd fd, const struct stat& info, std::string_view path,
                    FileAccess access, WallTime now) {
  TrackMappedWrites(fd);

  // We look at a copy even if we send a mapping, since reading that could raise SIGBUS.
  const auto size = static_cast<size_t>(info.st_size);
  const bool is_small = info.st_size <= kMaxSmallFile;
  const Slice copy = CopyBytes(fd, is_small ? size : CharsetSampleSize(path));
  const std::string_view start(copy.memory, copy.size);

  const auto content = is_small ? std::optional(start) : std::nullopt;
  const bool sends_the_copy = is_small && access == FileAccess::kCopy;
  return {sends_the_copy ? copy : LoadBytes(std::move(fd), size, access),
          ContentType(path, start), Validators::OfStaticFile(info, content, now)};
}

}  // namespace web
