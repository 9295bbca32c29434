#pragma once

#include <teacup/config/config.hpp>

// What is shown, logged or saved of a config goes through these.
namespace teacup {

inline constexpr std::string_view kHiddenSecret = "[hidden]";
/// This key holds a list of texts. Any value of the same config that contains one of them is a secret.
inline constexpr std::string_view kSubstitutedSecrets = "flux.secrets";

/// Returns whether the name says that a setting is a password, a token, a private key or the like.
bool isSecretKey(std::string_view key);
/// Hides all of the value if its key is such a one. Otherwise it hides such entries of its maps, any text that
/// assigns one, and the password of a URL.
Value withoutSecrets(std::string_view key, const Value& value);
Config withoutSecrets(const Config& conf);
/// Hides the value of a state's entry in the same way.
Value entryWithoutSecrets(const Value& key, const Value& value);
/// Returns the texts in a config that are secrets.
std::vector<std::string> secretsIn(const Config& conf);
/// Hides each occurrence of each of the secrets.
std::string withoutSecrets(std::string text, const std::vector<std::string>& secrets);

}  // namespace teacup
