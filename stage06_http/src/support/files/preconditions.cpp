#include "http/support/files/preconditions.h"

#include "http/support/http_date.h"
#include "http/support/text.h"

namespace web {

using namespace std::literals;

namespace {

enum class Comparison { kStrong, kWeak };  // A weak one also accepts W/"tag".

bool TagListMatches(std::string_view list, const File* file, Comparison comparison) {
  if (file == nullptr) return false;
  if (list == "*") return true;
  while (!list.empty()) {
    std::string_view tag = Trim(TakeUntil(list, ','));
    if (comparison == Comparison::kWeak && tag.starts_with("W/")) tag.remove_prefix(2);
    if (tag == file->validators.etag) return true;
  }
  return false;
}

std::optional<time_t> DateField(const Request& request, std::string_view name) {
  const std::optional<std::string> text = request.fields.Get(name);
  return text ? ParseHttpDate(*text) : std::nullopt;
}

}  // namespace

int CheckPreconditions(const Request& request, const File* file) {
  if (!request.is_conditional) return 200;

  // In each pair the tag is exact, so the date counts only when there is no tag.
  if (const auto tags = request.fields.Get("If-Match")) {
    if (!TagListMatches(*tags, file, Comparison::kStrong)) return 412;
  } else if (const auto date = DateField(request, "If-Unmodified-Since")) {
    if (file && file->validators.changed > date) return 412;
  }
  const bool only_reads = request.method == "GET"sv || request.method == "HEAD"sv;
  if (const auto tags = request.fields.Get("If-None-Match")) {
    if (TagListMatches(*tags, file, Comparison::kWeak)) return only_reads ? 304 : 412;
  } else if (const auto date = DateField(request, "If-Modified-Since")) {
    // Only the same date matches. An older file may have taken the place of the client's.
    if (only_reads && file && file->validators.changed == date) return 304;
  }
  return 200;
}

}  // namespace web
