#include "rebuild.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <filesystem>
#include <fstream>

#include "intercepting_nimbus.hpp"
#include "launch.hpp"

namespace teacup::storm {

std::string rebuildAndServe(const ProgramBody& body, const Config& conf, const ValueMap& components,
                            const std::function<void(const TopologyLayout&)>& serve) try {
  std::ifstream file(std::string(launch::kArgumentsPath), std::ios::binary);
  const Value orders = parseCbor(Bytes(std::istreambuf_iterator<char>(file), {}));
  std::vector<std::string> args;
  for (const Value& arg : orders["args"].asList()) args.emplace_back(arg.asString());
  std::error_code missing;
  std::filesystem::current_path(orders["folder"].asString(), missing);

  TopologyLayout::TaskNumbers numbers;
  for (const auto& [task, component] : components)
    numbers[std::string(component.asString())].push_back(std::stoi(task));
  for (auto& entry : numbers) std::ranges::sort(entry.second);
  runBody(body, args, nullptr,
          [&](const std::string& name, const Config&, const StormTopology& topology, const SubmitOptions&) {
            if (conf.get(keys::kName) == Value(name))
              serve(TopologyLayout(std::string(conf.get("storm.id", name).asString()), topology,
                                   keys::defaults().putAll(conf), numbers));
            return name;
          });
  return text::cat("in the worker, the program did not submit ", conf.get(keys::kName).toString(),
                   " again: its body must do the same each time");
} catch (...) {
  return messageOf(std::current_exception());
}

}  // namespace teacup::storm
