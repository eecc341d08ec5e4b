#include "server/pages/pages.h"

#include "http/support/mime_type.h"
#include "http/support/text.h"

namespace web {

namespace {

std::string InLayout(std::string_view title, const Markup& content) {
  return Markup::Fill("layout.html", {{"title", title}, {"content", content}}).html();
}

}  // namespace

Markup::Markup(std::string_view text) : html_(EscapeHtml(text)) {}

Markup Markup::Fill(std::string_view name,
                    const std::map<std::string_view, Markup>& values) {
  // One pass over the template, so that a user named {{name}} is never expanded again.
  Markup result("");
  std::string_view rest = PageSource(name);
  for (size_t open; (open = rest.find("{{")) != std::string_view::npos;) {
    const size_t close = rest.find("}}", open);
    result.html_ += rest.substr(0, open);
    result.Append(values.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  result.html_ += rest;
  return result;
}

Response Page(std::string_view title, const Markup& content, int status) {
  Response response = Response::Html(InLayout(title, content), status);
  response.Add("Cache-Control", "no-store");
  response.Add("Content-Security-Policy",
               "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
  return response;
}

std::string ErrorPage(int status, std::string_view reason) {
  const std::string_view phrase = StatusPhrase(status);
  return InLayout(phrase, Markup::Fill("error.html", {{"status", std::to_string(status)},
                                                      {"phrase", phrase},
                                                      {"reason", reason}}));
}

void AddAssetRoutes(Router& router) {
  for (const std::string name : {"style.css", "files.js"}) {
    Response asset{.text = std::string(PageSource(name))};
    asset.Add("Content-Type", MimeType(name)).Add("Cache-Control", "max-age=600");
    router.Add("GET", "/_/" + name, [asset](const Request&) { return asset; });
  }
}

}  // namespace web
