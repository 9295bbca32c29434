#include <teacup/config/keys.hpp>
#include <teacup/config/layers.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <iostream>

#include "formats/document.hpp"
#include "secrets.hpp"

namespace teacup {

Config ConfigLayers::merge(const Config& builder, const Config& submitted, bool withDefaults) const {
  Config merged = withDefaults ? keys::defaults() : Config();
  merged.putAll(file).putAll(builder);
  // A test may share its builder with production, so a builder cannot end the dry run that a cluster asks for.
  if (file.get(keys::kDryRun) == Value(true)) merged.put(keys::kDryRun, true);
  merged.putAll(submitted).putAll(commandLine);
  return merged;
}

std::string ConfigLayers::describe(const Config& builder, const Config& submitted) const {
  const auto layerOf = [&](const std::string& key) -> std::string {
    if (commandLine.contains(key)) return "command line";
    if (submitted.contains(key)) return "submit";
    if (key == keys::kDryRun && file.get(key) == Value(true)) return fileName;
    if (builder.contains(key)) return "builder";
    if (file.contains(key)) return fileName;
    return "default";
  };
  std::string lines;
  for (const auto& [key, value] : withoutSecrets(merge(builder, submitted))) {
    lines += text::cat(key, ": ", value.toString(), "  # ", layerOf(key), "\n");
  }
  return lines;
}

void ConfigLayers::addSetting(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(text::cat("a setting is key=value, not ", text::quote(setting)));
  }
  const std::string_view key = setting.substr(0, equals);
  const std::string_view written = setting.substr(equals + 1);
  try {
    commandLine.put(key, parseJson(written));
  } catch (const Error&) {
    commandLine.put(key, written);
  }
}

Config loadConfig(const std::string& path) {
  constexpr std::size_t kLargestFile = std::size_t{1} << 20;
  const std::string content = readTextFile(path, kLargestFile);
  // JSON is nearly YAML, but its comments are not, so a file that opens with one is JSON whatever its name.
  const std::size_t first = content.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  const bool isJson = path.ends_with(".json") || content[first] == '/';
  const Document document = isJson ? parseJsonDocument(content, path, 1) : parseYamlDocument(content, path, 1);
  for (const std::string& warning : document.warnings) std::cerr << "teacup warning: " + warning + '\n';
  Config conf;
  for (const auto& [key, node] : DocumentNode(document).entries()) {
    if (const std::string problem = keys::problemWith(key, node.value()); !problem.empty()) {
      throw Error(document.where({key}) + ": " + problem);
    }
    conf.put(key, node.value());
  }
  return conf;
}

}  // namespace teacup
