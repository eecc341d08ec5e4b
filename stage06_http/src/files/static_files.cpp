#include "http/static_files.h"

#include <atomic>
#include <map>

#include "http/files/file_response.h"
#include "http/support/mime_type.h"

namespace web {

namespace {

// Up to here, a copy from our memory is cheaper than opening the file for sendfile().
constexpr off_t kLargestCached = 128 * 1024;

std::atomic<uint64_t> next_id;

FileAccess ChooseAccess(FileIo io, off_t size) {
  if (io == FileIo::kMmap) return FileAccess::kMap;
  return size <= kLargestCached ? FileAccess::kCopy : FileAccess::kSendfile;
}

// The slash matters: a browser resolves the page's relative links against it.
Response RedirectToFolder(const Request& request) {
  const std::string query = request.query.empty() ? "" : "?" + request.query;
  return Response::Redirect(301, EncodePath(request.path) + "/" + query);
}

}  // namespace

StaticFiles::StaticFiles(const std::filesystem::path& root, StaticOptions options)
    : options_(std::move(options)), root_(root, options_.hidden), id_(next_id++) {}

Response StaticFiles::Serve(const Request& request) const {
  const std::string& path = request.path;
  std::optional<Response> response;
  if (path.ends_with('/')) {
    response = ServePath(request, path + "index.html");
  } else {
    response = ServePath(request, path);
    if (!response) response = ServePath(request, path + ".html");
  }
  return response ? std::move(*response) : Response::NotFound();
}

std::optional<Response> StaticFiles::ServePath(const Request& request,
                                               const std::string& path) const {
  FileCache& cache = CacheOfThisThread();
  if (const File* cached = cache.Find(root_.folder(), path, request.received_at)) {
    return RespondWithFile(request, *cached);
  }

  const auto now = options_.now();
  std::optional<DocumentRoot::Entry> entry = root_.Open(path);
  if (!entry) return std::nullopt;
  const struct stat& info = entry->info;
  if (S_ISDIR(info.st_mode)) {
    if (path != request.path) return std::nullopt;  // A folder named index.html, say.
    return RedirectToFolder(request);
  }

  const FileAccess access = ChooseAccess(options_.io, info.st_size);
  const File file(std::move(entry->fd), info, MimeType(path), access);
  if (access == FileAccess::kCopy) cache.Keep(path, file, FileVersion(info), now);
  return RespondWithFile(request, file);
}

FileCache& StaticFiles::CacheOfThisThread() const {
  thread_local std::map<uint64_t, FileCache> caches;
  return caches[id_];
}

}  // namespace web
