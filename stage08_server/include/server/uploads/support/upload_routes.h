// The uploads feature: the page /files, and GET, PUT and DELETE on /files/NAME.
#pragma once

#include "server/app.h"

namespace web {

void AddUploads(App& app);

}  // namespace web
