// What kind of file a name stands for. This keeps no state, so any thread may call it.
#pragma once

#include <string_view>

namespace web {

// The Content-Type for a file, by its extension, in upper or lower case.
std::string_view MimeType(std::string_view path);

}  // namespace web
