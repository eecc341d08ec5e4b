#include "server/support/pages/layout.h"

#include <string>

#include "http/files/file_response.h"
#include "http/support/mime_type.h"
#include "server_pages.h"

namespace web {

void Layout::AddLink(std::string_view path, std::string_view title,
                     std::string_view description) {
  const std::map<std::string_view, Markup> values = {
      {"path", path}, {"title", title}, {"description", description}};
  links_.Append(Markup::Fill(server_pages::kNavLinkHtml, values));
  cards_.Append(Markup::Fill(server_pages::kCardHtml, values));
}

Response Layout::Page(std::string_view title, const Markup& content, int status) const {
  const Markup account =
      has_login_state_ ? Markup::Fill(server_pages::kNavAccountHtml) : "";
  const Markup page = Markup::Fill(
      server_pages::kLayoutHtml,
      {{"title", title}, {"links", links_}, {"account", account}, {"content", content}});
  Response response = Response::Html(page.html(), status);
  response.Add("Cache-Control", "no-store");
  response.Add("Content-Security-Policy",
               "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
  return response;
}

std::string Layout::ErrorPage(int status, std::string_view reason) const {
  const std::string_view phrase = StatusPhrase(status);
  const Markup content = Markup::Fill(
      server_pages::kErrorHtml,
      {{"status", std::to_string(status)}, {"phrase", phrase}, {"reason", reason}});
  return Page(phrase, content).text;
}

void AddAsset(Router& router, const PageFile& file) {
  const File asset(Slice{.memory = file.text.data(), .size = file.text.size()},
                   MimeType(file.name), Validators::OfContent(file.text));
  router.Add("GET", "/_/" + std::string(file.name),
             [asset](const Request& request) { return RespondWithFile(request, asset); });
}

void AddLayoutAssets(Router& router) {
  AddAsset(router, server_pages::kStyleCss);
  AddAsset(router, server_pages::kLayoutJs);
}

}  // namespace web
