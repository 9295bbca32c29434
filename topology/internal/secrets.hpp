#pragma once

#include <teacup/config/config.hpp>

// What is shown, logged or saved of a config goes through these.
namespace teacup {

inline constexpr std::string_view kHiddenSecret = "[hidden]";
/// A list of texts that make any value of the same config a secret.
inline constexpr std::string_view kSubstitutedSecrets = "flux.secrets";

/// Whether its name says that a setting is a password, a token, a private key or the like.
bool isSecretKey(std::string_view key);
/// Hides all of the value if its key is such a one. Otherwise it hides such entries of its maps, any text that
/// assigns one, and the password of a URL.
Value withoutSecrets(std::string_view key, const Value& value);
Config withoutSecrets(const Config& conf);
/// With each occurrence of each of them hidden.
std::string withoutSecrets(std::string text, const std::vector<std::string>& secrets);

}  // namespace teacup
