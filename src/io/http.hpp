// Asks a web server for one document.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/units.hpp"

namespace weft {

struct HttpRequest {
  std::string url;   ///< may hold a user and a password
  std::string path;  ///< below the URL's own
  std::vector<std::pair<std::string, std::string>> parameters;
  std::string token;  ///< a bearer token, or empty
  Time timeout;
};

struct HttpReply {
  long status = 0;  ///< 0 if no whole answer came
  std::string body = {};
  std::string problem = {};  ///< why none came
  bool timed_out = false;
  bool is_too_large = false;
};

/// Follows no redirect, so that credentials go only where the user sent them. Throws BadText unless
/// the URL is one of http or https.
HttpReply http_get(const HttpRequest& request);

/// Without a user, a password or a query, even if it is no valid URL.
std::string without_credentials(const std::string& url);
/// What must not be shown of a request, in each form in which a server could repeat it.
std::vector<std::string> secrets_of(const HttpRequest& request);

}  // namespace weft
