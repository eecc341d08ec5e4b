// UploadStore keeps each user's files, under their own names, in one folder per user.
// All its state is on disk, so any thread may call it and several servers may share it.
// Its methods block, and refuse a name that no file can have with HttpError 422.
#pragma once

#include <filesystem>
#include <functional>

#include "http/files/file.h"
#include "http/router.h"
#include "server/accounts/accounts.h"

namespace web {

class UploadStore {
 public:
  // Runs just before a file changes, while the user's folder is locked against every
  // other change. It may throw to keep the old file.
  using LastCheck = std::function<void()>;

  explicit UploadStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }

  std::optional<File> Open(const User& user, const std::string& name) const;

  // The sink answers 201 for a new file, and 204 for a replaced one.
  std::unique_ptr<BodySink> Create(const User& user, const std::string& name,
                                   LastCheck last_check = {}) const;

  // Returns false if there was no such file.
  bool Remove(const User& user, const std::string& name,
              const LastCheck& last_check = {}) const;

 private:
  std::filesystem::path PathOf(const User& user, const std::string& name) const;

  const std::filesystem::path folder_;
};

}  // namespace web
