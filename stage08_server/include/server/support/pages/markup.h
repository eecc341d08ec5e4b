// Markup is HTML that is safe to send. Every string that goes into it is escaped, so a
// user's text cannot become a tag or a script. It is a plain value.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace web {

// A file of a pages/ folder. course_pages(), in site.cmake, compiles it into the program.
struct PageFile {
  std::string_view name;
  std::string_view text;
};

class Markup {
 public:
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  // The text of `file`, with each {{key}} replaced by its value. Throws if it has none.
  static Markup Fill(const PageFile& file,
                     const std::map<std::string_view, Markup>& values = {});

  void Append(const Markup& more) { html_ += more.html_; }
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

}  // namespace web
