#include "state/named_providers.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>

#include "state/provider_extension.hpp"

namespace teacup {

std::shared_ptr<StateProvider> providerNamedIn(const Config& conf) {
  const Value name = keys::setting(conf, keys::kStateProvider);
  const std::string setting(conf.get(keys::kStateProviderConfig, "").asString());
  if (name == Value("sqlite")) {
    if (setting.empty())
      throw Error("the sqlite state provider needs the path of its file in topology.state.provider.config");
    return sqliteStateProvider(setting);
  }
  if (name != Value("redis") && !name.asString().ends_with("RedisKeyValueStateProvider")) return nullptr;
  if (teacupRedisExtension == nullptr)
    throw Error("the redis state provider needs a program that is linked with teacup::redis");
  return teacupRedisExtension()->make(setting, std::string(conf.get(keys::kName, "").asString()));
}

std::string problemWithProvider(const Config& conf) {
  try {
    providerNamedIn(conf);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace teacup
