#include "io/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <memory>

#include "core/limits.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string url_part(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

Url parsed_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  const std::string whole = text.find("://") == std::string::npos ? "http://" + text : text;
  const bool is_valid = curl_url_set(url.get(), CURLUPART_URL, whole.c_str(), 0) == CURLUE_OK;
  const std::string scheme = url_part(url, CURLUPART_SCHEME);
  if (!is_valid || (scheme != "http" && scheme != "https")) {
    throw BadText(
        "this is no web address; write it like http://host:9090, with any @, / or # in a password "
        "as %40, %2F or %23");
  }
  return url;
}

std::size_t append_body(char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
  HttpReply& reply = *static_cast<HttpReply*>(into);
  reply.is_too_large = std::cmp_greater(reply.body.size() + count, limits::kFileSize.count());
  if (reply.is_too_large) return 0;
  reply.body.append(bytes, count);
  return count;
}

}  // namespace

HttpReply http_get(const HttpRequest& request) {
  const Url url = parsed_url(request.url);
  std::string path = url_part(url, CURLUPART_PATH);
  path += (path.ends_with('/') ? "" : "/") + request.path;
  curl_url_set(url.get(), CURLUPART_PATH, path.c_str(), 0);
  for (const auto& [name, value] : request.parameters) {
    curl_url_set(url.get(), CURLUPART_QUERY, fmt::format("{}={}", name, value).c_str(),
                 CURLU_APPENDQUERY | CURLU_URLENCODE);
  }
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) throw std::bad_alloc();
  HttpReply reply;
  curl_easy_setopt(curl, CURLOPT_CURLU, url.get());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                   std::max(static_cast<long>(request.timeout / 1_ms), 1L));
  // A proxy's own loopback is not the user's.
  const std::string host = url_part(url, CURLUPART_HOST);
  if (host == "localhost" || host == "127.0.0.1" || host == "[::1]") {
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
  }
  if (!request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  const CURLcode code = curl_easy_perform(curl);
  if (code == CURLE_OK) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    return reply;
  }
  return {0, "", curl_easy_strerror(code), code == CURLE_OPERATION_TIMEDOUT, reply.is_too_large};
}

std::string without_credentials(const std::string& url) {
  const std::size_t scheme = url.find("://");
  const std::size_t start = scheme == std::string::npos ? 0 : scheme + 3;
  const std::size_t host = std::max(start, url.rfind('@') + 1);
  return url.substr(0, start) + url.substr(host, url.find_first_of("?#", host) - host);
}

std::vector<std::string> secrets_of(const HttpRequest& request) {
  namespace base64 = boost::beast::detail::base64;
  const Url url = parsed_url(request.url);
  const std::string password = url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE);
  const std::string user = url_part(url, CURLUPART_USER, CURLU_URLDECODE);
  const std::string pair = user + ':' + password;
  std::string basic(base64::encoded_size(pair.size()), '\0');
  base64::encode(basic.data(), pair.data(), pair.size());
  return {request.token, basic, url_part(url, CURLUPART_QUERY), url_part(url, CURLUPART_PASSWORD),
          password.empty() ? user : password};
}

}  // namespace weft
