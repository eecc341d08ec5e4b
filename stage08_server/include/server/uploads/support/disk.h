// Small steps on folders and disks, which PendingFile and UploadStore share.
// They block, and any thread may call them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>

#include "buffer/unique_fd.h"

namespace web {

// Like Check(), but throws HttpError 507 if the call failed because the disk is full.
ssize_t CheckWrite(ssize_t result, const char* what);

// Throws HttpError 507 if `bytes` more would use the space that is kept for the database.
void RequireRoom(const std::filesystem::path& folder, uint64_t bytes);

UniqueFd OpenFolder(const std::filesystem::path& folder);

// Makes `folder` if it is missing, and locks it until the result is destroyed. The lock
// holds among the threads and processes of one machine. NFS does not share it with
// others.
UniqueFd LockFolder(const std::filesystem::path& folder);

// Writes the folder's list of names to the disk, so that a change survives a power cut.
// It does not throw: everyone can already see the change, so the reply must report it.
void SyncFolder(const UniqueFd& folder);

// Deletes the temporary files of PendingFile that a killed server left in `folder`.
void RemoveOldPendingFiles(const std::filesystem::path& folder);

}  // namespace web
