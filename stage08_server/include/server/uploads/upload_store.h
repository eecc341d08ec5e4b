// UploadStore keeps each user's files, under their own names, in a folder of that user's.
// All its state is on disk, so any thread may call it and several servers may share it.
// The WebServer owns it. Every method blocks, and refuses a name that no file can have
// with HttpError 422.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "http/files/file.h"
#include "http/router.h"
#include "server/accounts/accounts.h"

namespace web {

class UploadStore {
 public:
  // Throws unless files can be stored in `folder`.
  explicit UploadStore(std::filesystem::path folder);

  // Names, with their sizes.
  std::map<std::string, uint64_t> List(const User& user) const;

  std::optional<File> Open(const User& user, const std::string& name) const;

  // The sink answers 201 or 204, and throws HttpError 507 if the disk is full.
  // `last_check` may throw to keep the old file. No other upload of this user's can come
  // between it and the change.
  std::unique_ptr<BodySink> Create(const User& user, const std::string& name,
                                   std::function<void()> last_check = {}) const;

  // Returns false if there was no such file.
  bool Remove(const User& user, const std::string& name) const;

 private:
  std::filesystem::path PathOf(const User& user, const std::string& name) const;

  const std::filesystem::path folder_;
};

}  // namespace web
