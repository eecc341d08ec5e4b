// The pages that the server has when no --root is given: home, picture and video.
#pragma once

#include "http/router.h"
#include "server/config.h"
#include "server/support/pages/layout.h"

namespace web {

// The pages are made once, here. So call it after every other link is in the layout.
void AddBundledSite(Router& router, Layout& layout, const Config& config);

}  // namespace web
