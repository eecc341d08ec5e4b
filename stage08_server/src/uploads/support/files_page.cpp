#include "server/uploads/support/files_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "http/http_error.h"
#include "server/uploads/support/file_list.h"
#include "server_pages.h"

namespace web {

namespace {

constexpr size_t kFilesOnAPage = 200;

// To find one page, we must read every name in the folder. Larger folders than this wait
// for a thread of their own, so that they cannot keep the shared pool busy.
constexpr size_t kLargeFolder = 5000;
constexpr size_t kLargeFolderQueueSize = 256;

std::string SizeInWords(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; size >= 1024; size /= 1024) ++unit;
  return fmt::format("{:.{}g} {}iB", size, size < 999 ? 3 : 4, *unit);
}

Markup Rows(const FileList& list) {
  Markup rows("");
  for (const FileList::Entry& file : list.entries) {
    rows.Append(Markup::Fill(server_pages::kFileRowHtml,
                             {{"name", file.name},
                              {"url", "/files/" + EncodePath(file.name)},
                              {"size", SizeInWords(file.size)}}));
  }
  return rows;
}

// The links to the neighbouring pages, or nothing if all the files fit on this one.
Markup Pager(const FileList& list) {
  if (!list.previous && !list.next) return "";
  // The first page has no fixed start, so that it also shows files that are added later.
  const std::string previous = list.skipped > kFilesOnAPage
                                   ? "/files?from=" + EncodePath(*list.previous)
                                   : "/files";
  return Markup::Fill(server_pages::kFilePagerHtml,
                      {{"first", std::to_string(list.skipped + 1)},
                       {"last", std::to_string(list.skipped + list.entries.size())},
                       {"total", std::to_string(list.total)},
                       {"previous", previous},
                       {"hide_previous", list.previous ? "" : "hidden"},
                       {"next", "/files?from=" + EncodePath(list.next.value_or(""))},
                       {"hide_next", list.next ? "" : "hidden"}});
}

class FilesPage {
 public:
  FilesPage(App& app, UploadStore store) : app_(app), store_(std::move(store)) {}

  // Runs on the shared pool. Returns nothing if the folder is large.
  std::optional<Response> AnswerIfQuick(const Request& request) const {
    // The script asks this before each upload, so that it can ask before it replaces.
    if (const std::optional<std::string> name = request.Query("exists")) {
      RequireAccountOfPage(request);
      const bool exists = store_.Open(request.Attached<User>(), *name).has_value();
      return Response::Text(exists ? "yes" : "no").Add("Cache-Control", "no-store");
    }
    if (HasMoreFilesThan(FolderOf(request), kLargeFolder)) return std::nullopt;
    return Show(request);
  }

  Response Show(const Request& request) const {
    // No name is longer, and every name in the folder is compared with this one.
    const std::string from = request.Query("from").value_or("").substr(0, 255);
    const FileList list = ListFiles(FolderOf(request), from, kFilesOnAPage);
    const User& user = request.Attached<User>();
    const uint64_t max_upload = app_.config().max_upload;
    return app_.layout().Page(
        "Files",
        Markup::Fill(server_pages::kFilesHtml, {{"name", user.name},
                                                {"account", EncodePath(user.name)},
                                                {"max_upload", SizeInWords(max_upload)},
                                                {"max_bytes", std::to_string(max_upload)},
                                                {"rows", Rows(list)},
                                                {"pager", Pager(list)}}));
  }

 private:
  std::filesystem::path FolderOf(const Request& request) const {
    return store_.folder() / request.Attached<User>().folder;
  }

  App& app_;
  const UploadStore store_;
};

}  // namespace

void AddFilesPage(App& app, const UploadStore& store) {
  app.layout().AddLink("/files", "Files", "Uploads of your own, streamed to disk.");
  AddAsset(app.router(), server_pages::kFilesJs);
  AddAsset(app.router(), server_pages::kFilesCss);

  const FilesPage page(app, store);
  ThreadPool& large_folder_pool = app.AddPool(1, kLargeFolderQueueSize);
  for (const char* path : {"/files", "/files/"}) {
    Route& route = app.router().AddBlocking("GET", path, large_folder_pool,
                                            std::bind_front(&FilesPage::Show, page));
    app.RequireLogin(route).AddBlockingCheck(
        app.io_pool(), std::bind_front(&FilesPage::AnswerIfQuick, page));
  }
}

void RequireAccountOfPage(const Request& request) {
  const std::optional<std::string> account = request.fields.Get("X-Account");
  const std::string& name = request.Attached<User>().name;
  if (account && *account != EncodePath(name)) {
    throw HttpError(
        409, "Nothing was changed, because you are now logged in as " + name + ".");
  }
}

std::string AttachmentNamed(const std::string& name) {
  // Browsers read filename*, which can hold any name. curl reads only filename, and does
  // not understand a backslash in it.
  std::string plain = name;
  std::ranges::replace_if(
      plain, [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("attachment; filename=\"{}\"; filename*=UTF-8''{}", plain,
                     EncodePath(name));
}

}  // namespace web
