// The Content-Type of a file, from its name and its first bytes. A charset in that field
// overrides what the file itself declares, so we may send one only if the file agrees.
// These functions keep no state, so any thread may call them.
#pragma once

#include <cstddef>
#include <string_view>

namespace web {

// How many bytes from the start of the file ContentType() looks at: 0 unless it is text.
size_t CharsetSampleSize(std::string_view path);

// MimeType(path), but without "; charset=utf-8" if `start` declares another encoding or
// is not UTF-8. The browser then works out the encoding by its own rules.
std::string_view ContentType(std::string_view path, std::string_view start);

}  // namespace web
