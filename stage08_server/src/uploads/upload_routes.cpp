#include "server/uploads/upload_routes.h"

#include <fmt/core.h>

#include "http/files/file_response.h"
#include "http/http_error.h"
#include "server/accounts/account_routes.h"
#include "server_pages.h"

namespace web {

namespace {

const std::string kPrefix = "/files/";
constexpr const char* kNoSuchFile = "You have no file of that name.";

std::string NameIn(const Request& request) { return request.path.substr(kPrefix.size()); }

User RequireUser(const Request& request, Accounts& accounts) {
  const std::optional<User> user = UserOf(request, accounts);
  if (!user) throw HttpError(403, "Log in to see your files.");
  return *user;
}

// With If-Match or If-None-Match, a client can avoid overwriting what it has not seen.
void RequirePreconditions(const Request& request, const std::optional<File>& file) {
  if (CheckPreconditions(request, file ? &*file : nullptr) != 200) {
    throw HttpError(412, "The file is not the version you expected.");
  }
}

std::string SizeInWords(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; size >= 1024; size /= 1024) ++unit;
  return fmt::format("{:.{}g} {}iB", size, size < 999 ? 3 : 4, *unit);
}

Response ListPage(const Layout& layout, const UploadStore& store, const User& user,
                  uint64_t max_upload) {
  Markup rows("");
  for (const auto& [name, size] : store.List(user)) {
    rows.Append(
        Markup::Fill(server_pages::kFileRowHtml, {{"name", name},
                                                  {"url", EncodePath(kPrefix + name)},
                                                  {"size", SizeInWords(size)}}));
  }
  return layout.Page("Files", Markup::Fill(server_pages::kFilesHtml,
                                           {{"name", user.name},
                                            {"rows", rows},
                                            {"max_upload", SizeInWords(max_upload)}}));
}

Response Download(const UploadStore& store, const User& user, const Request& request) {
  const std::optional<File> file = store.Open(user, NameIn(request));
  if (!file) throw HttpError(404, kNoSuchFile);
  // Saved and never shown: an uploaded page would run its scripts as this site.
  return RespondWithFile(request, *file)
      .Add("Content-Disposition",
           "attachment; filename*=UTF-8''" + EncodePath(NameIn(request)))
      .Add("X-Content-Type-Options", "nosniff")
      .Add("Cache-Control", "no-store");
}

}  // namespace

void AddUploadRoutes(Router& router, Layout& layout, Accounts& accounts,
                     const UploadStore& store, ThreadPool& pool, uint64_t max_upload) {
  layout.AddLink("/files", "Files", "Uploads of your own, streamed to disk.");
  AddAsset(router, server_pages::kFilesJs);
  for (const char* path : {"/files", "/files/"}) {
    router.AddBlocking("GET", path, pool, [&, max_upload](const Request& request) {
      return ListPage(layout, store, RequireUser(request, accounts), max_upload);
    });
  }

  router.AddBlocking("GET", "/files/*", pool, [&](const Request& request) {
    return Download(store, RequireUser(request, accounts), request);
  });

  router.AddUpload("PUT", "/files/*", pool, max_upload, [&](const Request& request) {
    const User user = RequireUser(request, accounts);
    // We would store the part as if it were the whole.
    if (request.fields.Get("Content-Range")) throw HttpError(400, "Send the whole file.");
    // Now, to save sending the body; and at the end, since the file may change meanwhile.
    const auto check = [&store, &request, user] {
      RequirePreconditions(request, store.Open(user, NameIn(request)));
    };
    check();
    return store.Create(user, NameIn(request), check);
  });

  router.AddBlocking("DELETE", "/files/*", pool, [&](const Request& request) {
    const User user = RequireUser(request, accounts);
    const std::optional<File> file = store.Open(user, NameIn(request));
    if (file) RequirePreconditions(request, file);
    if (!store.Remove(user, NameIn(request))) throw HttpError(404, kNoSuchFile);
    return Response{204};
  });
}

}  // namespace web
