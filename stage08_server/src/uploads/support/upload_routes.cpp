#include "server/uploads/support/upload_routes.h"

#include <cstring>
#include <functional>

#include "http/files/file_response.h"
#include "http/http_error.h"
#include "server/support/start_up.h"
#include "server/uploads/support/disk.h"
#include "server/uploads/support/files_page.h"
#include "server/uploads/upload_store.h"

namespace web {

namespace {

constexpr const char* kNoSuchFile = "You have no file of that name.";

std::string NameIn(const Request& request) {
  return request.path.substr(strlen("/files/"));
}

// With If-Match or If-None-Match, a client can avoid changing a file that it has not
// seen.
void RequirePreconditions(const UploadStore& store, const Request& request) {
  const std::optional<File> file = store.Open(request.Attached<User>(), NameIn(request));
  if (CheckPreconditions(request, file ? &*file : nullptr) != 200) {
    throw HttpError(412, "The file is not the version you expected.");
  }
}

Response Download(const UploadStore& store, const Request& request) {
  const std::optional<File> file = store.Open(request.Attached<User>(), NameIn(request));
  if (!file) throw HttpError(404, kNoSuchFile);
  // The browser must save it, not show it: an uploaded page could run scripts as this
  // site.
  return RespondWithFile(request, *file)
      .Add("Content-Disposition", AttachmentNamed(NameIn(request)))
      .Add("X-Content-Type-Options", "nosniff")
      .Add("Cache-Control", "no-store");
}

std::unique_ptr<BodySink> StartUpload(const UploadStore& store, const Request& request) {
  RequireAccountOfPage(request);
  RequireRoom(store.folder(), request.content_length);
  // Content-Range means a part of a file, and we would store the part as the whole.
  if (request.fields.Get("Content-Range")) throw HttpError(400, "Send the whole file.");
  // Check now, before the body is sent, and again at the end: the file may have changed.
  const auto check = [&] { RequirePreconditions(store, request); };
  check();
  return store.Create(request.Attached<User>(), NameIn(request), check);
}

Response Delete(const UploadStore& store, const Request& request) {
  RequireAccountOfPage(request);
  const auto check = [&] { RequirePreconditions(store, request); };
  if (store.Remove(request.Attached<User>(), NameIn(request), check)) return {204};
  throw HttpError(404, kNoSuchFile);
}

}  // namespace

void AddUploads(App& app) {
  if (app.config().no_db) return;
  PrepareUploadFolder(app.config().upload_dir);
  const UploadStore store(app.config().upload_dir);
  AddFilesPage(app, store);

  // bind_front() makes a handler that holds its own copy of `store`, which is only a
  // path.
  Router& router = app.router();
  ThreadPool& pool = app.io_pool();
  app.RequireLogin(
      router.AddBlocking("GET", "/files/*", pool, std::bind_front(Download, store)));
  app.RequireLogin(router.AddUpload("PUT", "/files/*", pool, app.config().max_upload,
                                    std::bind_front(StartUpload, store)));
  app.RequireLogin(
      router.AddBlocking("DELETE", "/files/*", pool, std::bind_front(Delete, store)));
}

}  // namespace web
