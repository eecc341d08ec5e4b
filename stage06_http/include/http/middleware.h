// Middleware is code that many routes share. There are three kinds, one for each moment:
//
//     head --> RequestCheck --> body --> Wrapper( Handler ) --> Filter --> reply
//
// Several threads may be in one of these functions at once. Each may throw HttpError.
#pragma once

#include <functional>
#include <optional>

#include "http/request.h"
#include "http/response.h"

namespace web {

using Handler = std::function<Response(const Request&)>;

// Runs when the head has arrived, before the body is asked for. It returns a reply to
// refuse the request, or nothing to let it pass. It may Attach() values for the handler.
using RequestCheck = std::function<std::optional<Response>(Request&)>;

// Runs in place of a Handler, on the same thread, and calls it as `next`.
using Wrapper = std::function<Response(const Request&, const Handler& next)>;

// May change any reply, even a refusal, just before it is queued. It must not block.
using Filter = std::function<void(const Request&, Response&)>;

}  // namespace web
