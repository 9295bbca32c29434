#include "secrets.hpp"

#include <teacup/config/keys.hpp>

#include <algorithm>
#include <array>

namespace teacup {
namespace {

constexpr std::array<std::string_view, 12> kSecretWords = {
    "password", "passwd",  "passphrase", "secret", "token",       "credential",
    "jaas",     "key.pem", "api.key",    "apikey", "private.key", "oauthbearer.config"};

/// Lowers the case and turns "_" and "-" into ".", so that API_KEY matches "api.key".
std::string normalized(std::string_view written) {
  std::string plain(written);
  for (char& letter : plain) {
    if (letter == '_' || letter == '-') letter = '.';
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return plain;
}

/// Finds assignments such as `password=x` and `{"password": "x"}`.
bool assignsSecret(std::string_view written) {
  const std::string plain = normalized(written);
  return std::ranges::any_of(kSecretWords, [&](std::string_view word) {
    for (std::size_t at = plain.find(word); at != std::string::npos; at = plain.find(word, at + 1)) {
      const std::size_t next = plain.find_first_not_of("\"' ", at + word.size());
      if (next != std::string::npos && (plain[next] == '=' || plain[next] == ':')) return true;
    }
    return false;
  });
}

/// An address may have a login even if its scheme is mistyped.
Value withoutSecretsInText(std::string_view written, bool isAddress) {
  if (assignsSecret(written)) return kHiddenSecret;
  const std::size_t scheme = written.find("://");
  const std::size_t host = written.rfind('@');
  if (isAddress && scheme > host && written.find(':') < host) return kHiddenSecret;
  if (scheme == std::string_view::npos || host == std::string_view::npos || host < scheme) return written;
  return std::string(written).replace(scheme + 3, host - scheme - 3, kHiddenSecret);
}

bool shows(const Value& value, std::string_view secret) {
  if (value.is(Value::Type::String)) return value.asString().find(secret) != std::string_view::npos;
  if (value.is(Value::Type::Map)) {
    return std::ranges::any_of(value.asMap(), [&](const auto& entry) { return shows(entry.second, secret); });
  }
  return value.is(Value::Type::List) &&
         std::ranges::any_of(value.asList(), [&](const Value& item) { return shows(item, secret); });
}

void collectSecrets(std::string_view key, const Value& value, std::vector<std::string>& secrets) {
  if (value.is(Value::Type::String) && withoutSecrets(key, value) != value) secrets.emplace_back(value.asString());
  if (value.is(Value::Type::Map)) {
    for (const auto& [innerKey, inner] : value.asMap())
      collectSecrets(isSecretKey(key) ? key : innerKey, inner, secrets);
  }
  if (value.is(Value::Type::List)) {
    for (const Value& item : value.asList()) collectSecrets(key, item, secrets);
  }
}

}  // namespace

bool isSecretKey(std::string_view key) {
  const std::string plain = normalized(key);
  // "token" counts only at the end, since "topology.tokenizer" is no secret.
  return std::ranges::any_of(kSecretWords, [&](std::string_view word) {
    return word == "token" ? plain.ends_with(word) : plain.find(word) != std::string::npos;
  });
}

Value withoutSecrets(std::string_view key, const Value& value) {
  if (isSecretKey(key) && !value.isNull() && !value.is(Value::Type::Bool)) return kHiddenSecret;
  if (value.is(Value::Type::String)) {
    return withoutSecretsInText(value.asString(), key == keys::kStateProviderConfig);
  }
  if (value.is(Value::Type::Map)) return withoutSecrets(Config(value.asMap())).entries();
  if (!value.is(Value::Type::List)) return value;
  ValueList items;
  // An item may be the key of the next one, as in ["sasl.password", "x"].
  std::string_view before;
  for (const Value& item : value.asList()) {
    items.push_back(withoutSecrets(before, item));
    before = item.is(Value::Type::String) ? item.asString() : "";
  }
  return items;
}

Config withoutSecrets(const Config& conf) {
  Config shown;
  const Value& known = conf.get(kSubstitutedSecrets);
  for (const auto& [key, value] : conf) {
    const Value plain = withoutSecrets(key, value);
    const auto isShown = [&](const Value& secret) {
      return secret.is(Value::Type::String) && shows(plain, secret.asString());
    };
    const bool showsOne = known.is(Value::Type::List) && std::ranges::any_of(known.asList(), isShown);
    shown.put(key, showsOne ? Value(kHiddenSecret) : plain);
  }
  return shown;
}

Value entryWithoutSecrets(const Value& key, const Value& value) {
  // A number under the word "secret" is a count of that word.
  const bool mayBeSecret = key.is(Value::Type::String) && !value.is(Value::Type::Long);
  return withoutSecrets(mayBeSecret ? key.asString() : "", value);
}

std::vector<std::string> secretsIn(const Config& conf) {
  std::vector<std::string> secrets;
  for (const auto& [key, value] : conf) collectSecrets(key, value, secrets);
  return secrets;
}

std::string withoutSecrets(std::string text, const std::vector<std::string>& secrets) {
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    std::size_t at = text.find(secret);
    while (at != std::string::npos) {
      text.replace(at, secret.size(), kHiddenSecret);
      at = text.find(secret, at + kHiddenSecret.size());
    }
  }
  return text;
}

}  // namespace teacup
