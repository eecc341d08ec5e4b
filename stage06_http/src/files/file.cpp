#include "http/files/file.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "http/http_error.h"

namespace web {

namespace {

// Only the kernel ever reads the mapping. If the file is cut short, the send then fails
// with EFAULT, where a read of our own would kill the server with SIGBUS.
Slice Map(const UniqueFd& fd, size_t size) {
  void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  if (address == MAP_FAILED) throw HttpError(503, "The file cannot be mapped just now.");
  const std::shared_ptr<void> mapping(address,
                                      [size](void* start) { munmap(start, size); });
  return {.memory = static_cast<const char*>(address), .size = size, .owner = mapping};
}

Slice KeepOpen(UniqueFd fd, size_t size) {
  const auto open_file = std::make_shared<UniqueFd>(std::move(fd));
  return {.file = open_file->get(), .size = size, .owner = open_file};
}

}  // namespace

Slice CopyBytes(const UniqueFd& fd, size_t size) {
  if (size == 0) return {};
  const std::shared_ptr<char[]> copy = std::make_unique_for_overwrite<char[]>(size);
  const ssize_t got = pread(fd.get(), copy.get(), size, 0);
  if (got < 0) throw HttpError(503, "The file cannot be read just now.");
  // It is shorter than `size` if someone is rewriting the file at this moment.
  return {.memory = copy.get(),
          .size = static_cast<size_t>(got),
          .owner = copy,
          .copy_size = size};
}

Slice LoadBytes(UniqueFd fd, size_t size, FileAccess access) {
  if (size == 0) return {};  // mmap() would refuse it.
  if (access == FileAccess::kCopy) return CopyBytes(fd, size);
  if (access == FileAccess::kMap) return Map(fd, size);
  return KeepOpen(std::move(fd), size);
}

File::File(Slice content, std::string_view type, Validators version)
    : bytes(std::move(content)),
      validators(std::move(version)),
      fields(fmt::format("Content-Type: {}\r\nAccept-Ranges: bytes\r\n{}", type,
                         validators.fields)) {}

File::File(UniqueFd fd, const struct stat& info, std::string_view type, FileAccess access)
    : File(LoadBytes(std::move(fd), static_cast<size_t>(info.st_size), access), type,
           Validators::OfStatus(info)) {}

}  // namespace web
