#include <teacup/config/config.hpp>
#include <teacup/connectors/redis.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <charconv>

// No message here repeats any of the setting, since any part of a wrong one may be the password.
namespace teacup::connectors {
namespace {

[[noreturn]] void refuseSetting(std::string_view problem) {
  throw Error(text::cat("the address of Redis ", problem));
}

int numberIn(std::string_view digits, int least, int most, std::string_view what, int base = 10) {
  int number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc() || end != digits.data() + digits.size() || number < least || number > most) {
    refuseSetting(text::cat("has a wrong ", what));
  }
  return number;
}

std::string percentDecoded(std::string_view written) {
  std::string plain;
  for (std::size_t at = 0; at < written.size(); ++at) {
    if (written[at] == '%' && at + 2 >= written.size()) refuseSetting("has a wrong % escape");
    plain += written[at] == '%'
                 ? static_cast<char>(numberIn(written.substr((at += 2) - 1, 2), 0, 255, "% escape", 16))
                 : written[at];
  }
  return plain;
}

/// Cuts off and returns what follows the first `mark`.
std::optional<std::string_view> cutAt(std::string_view& whole, char mark, std::size_t from = 0) {
  const std::size_t at = whole.find(mark, from);
  if (at == std::string_view::npos) return std::nullopt;
  return std::exchange(whole, whole.substr(0, at)).substr(at + 1);
}

RedisSettings fromUrl(std::string_view url) {
  RedisSettings settings;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    std::string_view user = url.substr(0, at);
    const std::optional<std::string_view> password = cutAt(user, ':');
    settings.password = percentDecoded(password.value_or(user));
    if (password) settings.user = percentDecoded(user);
    url.remove_prefix(at + 1);
  }
  for (std::optional<std::string_view> query = cutAt(url, '?'); query;) {
    std::string_view name = *query;
    query = cutAt(name, '&');
    const std::string_view value = cutAt(name, '=').value_or("");
    if (name != "prefix" && name != "patience") refuseSetting("has a parameter other than prefix and patience");
    if (name == "prefix") settings.prefix = percentDecoded(value);
    if (name == "patience") settings.patience = std::chrono::seconds(numberIn(value, 0, INT32_MAX, "patience"));
  }
  if (const auto database = cutAt(url, '/'); database && !database->empty()) {
    settings.database = numberIn(*database, 0, INT32_MAX, "database");
  }
  if (const auto port = cutAt(url, ':', url.starts_with('[') ? url.find(']') : 0)) {
    settings.port = numberIn(*port, 1, 65535, "port");
  }
  if (url.starts_with('[') && url.ends_with(']')) url = url.substr(1, url.size() - 2);
  if (url.empty()) refuseSetting("has no host");
  settings.host = url;
  return settings;
}

RedisSettings fromStormsJson(std::string_view json) {
  RedisSettings settings;
  bool isCluster = false;
  try {
    const Value whole = parseJson(json);
    isCluster = !whole["jedisClusterConfig"].isNull();
    const Config pool(Config(whole.asMap()).get("jedisPoolConfig", ValueMap()).asMap());
    settings.host = pool.get("host", settings.host).asString();
    settings.port = numberIn(pool.get("port", settings.port).toString(), 1, 65535, "port");
    settings.database = numberIn(pool.get("database", 0).toString(), 0, INT32_MAX, "database");
    settings.password = pool.get("password", "").asString();
  } catch (const Error&) {
    refuseSetting("is not JSON with a jedisPoolConfig of host, port, database and password");
  }
  if (isCluster) refuseSetting("names a Redis Cluster, but the provider takes one server");
  return settings;
}

}  // namespace

RedisSettings RedisSettings::parse(std::string_view setting) {
  constexpr std::string_view kScheme = "redis://";
  setting.remove_prefix(std::min(setting.find_first_not_of(" \t\r\n"), setting.size()));
  if (setting.starts_with('{')) return fromStormsJson(setting);
  if (setting.starts_with("rediss://")) refuseSetting("asks for TLS, which the provider lacks: use a tunnel");
  if (!setting.starts_with(kScheme)) {
    refuseSetting("in topology.state.provider.config must be like redis://HOST:PORT");
  }
  return fromUrl(setting.substr(kScheme.size()));
}

}  // namespace teacup::connectors
