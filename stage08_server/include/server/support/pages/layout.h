// Layout puts the same header, navigation and footer around every page. It runs no SQL:
// a script in the page asks who is logged in.
// Fill it before the server starts. After that, any thread may call the const methods.
#pragma once

#include "http/router.h"
#include "server/support/pages/markup.h"

namespace web {

class Layout {
 public:
  // Adds a link to the navigation, and a card to the home and welcome pages.
  void AddLink(std::string_view path, std::string_view title,
               std::string_view description);
  // Adds "Log in", or the user's name and "Log out". AddAccountRoutes() calls this.
  void AddLoginState() { has_login_state_ = true; }

  // Returns `content` inside the layout, as a reply that no cache may store.
  Response Page(std::string_view title, const Markup& content, int status = 200) const;
  std::string ErrorPage(int status, std::string_view reason) const;
  const Markup& cards() const { return cards_; }

 private:
  Markup links_ = "";
  Markup cards_ = "";
  bool has_login_state_ = false;
};

// Serves a stylesheet or a script at /_/NAME.
void AddAsset(Router& router, const PageFile& file);
void AddLayoutAssets(Router& router);

}  // namespace web
