#include "http/static_files.h"

#include <atomic>
#include <map>

#include "http/files/file_response.h"
#include "http/support/files/load_static_file.h"

namespace web {

namespace {

std::atomic<uint64_t> next_id;

FileAccess ChooseAccess(FileIo io, off_t size) {
  if (io == FileIo::kMmap) return FileAccess::kMap;
  return size <= kMaxSmallFile ? FileAccess::kCopy : FileAccess::kSendfile;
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

  const WallTime now = options_.now();
  const TimePoint read_at = Clock::now();
  std::optional<DocumentRoot::Entry> entry = root_.Open(path);
  if (!entry) return std::nullopt;
  const struct stat& info = entry->info;
  if (S_ISDIR(info.st_mode)) {
    if (path != request.path) return std::nullopt;  // Such as a folder named index.html.
    const bool has_index = root_.HasFile(path + "/index.html");
    if (!has_index && root_.HasFile(path + ".html")) return std::nullopt;
    return RedirectToFolder(request);
  }

  const FileAccess access = ChooseAccess(options_.io, info.st_size);
  const File file = LoadStaticFile(std::move(entry->fd), info, path, access, now);
  const FileVersion version(info);
  if (access == FileAccess::kCopy && version.HasSettled(now)) {
    cache.Keep(path, file, version, read_at);
  }
  return RespondWithFile(request, file);
}

FileCache& StaticFiles::CacheOfThisThread() const {
  thread_local std::map<uint64_t, FileCache> caches;
  return caches[id_];
}

}  // namespace web
