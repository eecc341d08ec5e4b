// The bundled site's home page, which says how this server is running.
// main()'s thread calls this once, at start-up.
#pragma once

#include "http/router.h"
#include "server/config.h"

namespace web {

void AddHomePage(Router& router, const Config& config);

}  // namespace web
