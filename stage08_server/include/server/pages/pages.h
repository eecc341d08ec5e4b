// The pages that the server makes itself, from the templates in pages/. Those are
// compiled into the program, so they work with any --root.
// These functions keep no state, so any thread may call them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "http/router.h"

namespace web {

// A template's value. Plain text is escaped, so the safe way is the one without ceremony.
class Markup {
 public:
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  // The template `name`, with each {{key}} replaced by its value.
  static Markup Fill(std::string_view name,
                     const std::map<std::string_view, Markup>& values);

  void Append(const Markup& more) { html_ += more.html_; }
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

// `content` in the site's layout, as a reply that no cache keeps.
Response Page(std::string_view title, const Markup& content, int status = 200);

std::string ErrorPage(int status, std::string_view reason);

// The stylesheet and the script that the pages load.
void AddAssetRoutes(Router& router);

// The text of pages/`name`. The build generates this function.
std::string_view PageSource(std::string_view name);

}  // namespace web
