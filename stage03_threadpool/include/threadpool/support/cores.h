// How many threads can really run at once. std::thread::hardware_concurrency() counts the
// whole machine, even where taskset or a container gives this process only a part of it.
// Any thread may call these.
#pragma once

#include <cstddef>
#include <filesystem>

namespace web {

// The number of cores that this process may run on, or QuotaInCores() if that is less.
size_t UsableCores();

// The CPU time that this process may use, as with `docker run --cpus 1.5`, rounded up to
// whole cores. SIZE_MAX if there is no quota. It reads proc/ and sys/ in `root`.
size_t QuotaInCores(const std::filesystem::path& root = "/");

}  // namespace web
