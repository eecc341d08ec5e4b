// Percent-encoding, in paths (RFC 3986) and in forms (the WHATWG URL standard).
// These functions keep no state, so any thread may call them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace web {

// "/a/./b/../my%20file" becomes "/a/my file". The result starts with "/" and has no "."
// or ".." or empty segment. Throws HttpError 400 for a broken escape, for %00 or %2F, and
// for a path that climbs above "/".
std::string DecodePath(std::string_view raw);

// The other way. Slashes stay as they are.
std::string EncodePath(std::string_view path);

// "a=1+2&b=%26" becomes {a: "1 2", b: "&"}. It never fails: a broken escape stays as it
// was typed, and of two fields with one name the first counts.
using Form = std::map<std::string, std::string>;
Form DecodeForm(std::string_view encoded);

}  // namespace web
