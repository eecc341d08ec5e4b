// The page /files, and the other parts of uploads that concern browsers.
#pragma once

#include <optional>
#include <string>

#include "server/app.h"
#include "server/uploads/upload_store.h"

namespace web {

// Adds the page, its script, its style and its link. Call it before adding /files/*.
void AddFilesPage(App& app, const UploadStore& store);

// The page's script names its account in X-Account. Throws HttpError 409 if the cookie is
// now another account's, which happens when the user changes account in another tab.
void RequireAccountOfPage(const Request& request);

// A value for Content-Disposition that makes a client save the body as `name`.
std::string AttachmentNamed(const std::string& name);

}  // namespace web
