#include "substitution.hpp"

#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <charconv>

#include "secrets.hpp"

namespace teacup::flux {
namespace {

// While the file is parsed, each name is replaced by its number between two of these marks. The mark is U+FDD0,
// which Unicode keeps for such inner use.
constexpr std::string_view kPlaceholderMark = "\xEF\xB7\x90";
constexpr std::size_t kLineDepth = 8;
constexpr std::size_t kLongestName = 256;

std::string withPlaceholders(std::string_view yaml, std::vector<std::string>& names) {
  std::string replaced;
  for (std::size_t start = yaml.find("${"); start != std::string_view::npos; start = yaml.find("${")) {
    const std::size_t length = yaml.substr(start + 2, kLongestName).find_first_of("{}\r\n\"");
    const bool isName = length != std::string_view::npos && length > 0 && yaml[start + 2 + length] == '}';
    replaced += yaml.substr(0, isName ? start : start + 2);
    if (isName) {
      replaced += text::cat(kPlaceholderMark, names.size(), kPlaceholderMark);
      names.emplace_back(yaml.substr(start + 2, length));
    }
    yaml.remove_prefix(start + 2 + (isName ? length + 1 : 0));
  }
  replaced += yaml;
  return replaced;
}

std::optional<std::size_t> indexIn(std::string_view digits) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(index) : std::nullopt;
}

/// Returns nothing unless the text is a list or a map in YAML.
std::optional<Value> containerIn(const std::string& written) {
  if (!written.starts_with('[') && !written.starts_with('{')) return std::nullopt;
  try {
    return parseYamlDocument(written, "", 0).root;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Substitution::Substitution(std::string filter)
    : filter_(std::move(filter)), properties_(filter_.empty() ? Properties() : loadProperties(filter_)) {}

Document Substitution::parse(const std::string& path) {
  const std::string yaml = readTextFile(path, std::size_t{1} << 20);
  if (yaml.find(kPlaceholderMark) != std::string::npos) {
    throw Error(path + ": it holds U+FDD0, which is no character");
  }
  std::vector<std::string> names;
  const std::string replaced = withPlaceholders(yaml, names);
  return parseYamlDocument(replaced, path, kLineDepth, [&](const std::string& scalar, bool isPlain) {
    return rewrite(scalar, isPlain, names);
  });
}

std::optional<Value> Substitution::rewrite(const std::string& scalar, bool isPlain,
                                           const std::vector<std::string>& names) {
  if (scalar.find(kPlaceholderMark) == std::string::npos) return std::nullopt;
  const std::size_t secretsBefore = secrets_.size();
  std::string written;
  for (std::string_view rest = scalar; !rest.empty();) {
    const std::size_t start = rest.find(kPlaceholderMark);
    const std::size_t first = start + kPlaceholderMark.size();
    const std::size_t end = start == std::string_view::npos ? start : rest.find(kPlaceholderMark, first);
    const auto index = end == std::string_view::npos ? std::nullopt : indexIn(rest.substr(first, end - first));
    if (!index || *index >= names.size()) {
      written += rest;
      break;
    }
    written += text::cat(rest.substr(0, start), valueOf(names[*index]));
    rest.remove_prefix(end + kPlaceholderMark.size());
  }
  if (!isPlain || secrets_.size() != secretsBefore) return Value(written);  // A password of digits stays as it is.
  if (std::optional<Value> container = containerIn(written)) return container;
  return written.empty() || written == "null" || written == "~" ? Value() : plainYamlScalar(written);
}

std::string Substitution::valueOf(const std::string& name) {
  std::string value;
  const std::size_t bracket = name.ends_with(']') ? name.rfind('[') : std::string::npos;
  const std::string list = name.substr(0, bracket);
  if (const auto found = properties_.find(name); found != properties_.end()) {
    value = found->second;
  } else if (name.starts_with("ENV-")) {
    const char* variable = std::getenv(name.c_str() + 4);
    if (variable == nullptr) {
      throw Error(text::cat("the environment has no variable ", text::quote(name.substr(4))));
    }
    value = variable;
  } else if (properties_.contains(list)) {
    const std::optional<Value> items = containerIn(properties_.at(list));
    const auto index = indexIn(name.substr(bracket + 1, name.size() - bracket - 2));
    if (!items || !items->is(Value::Type::List) || !index || *index >= items->asList().size()) {
      throw Error(text::cat("${", name, "} names no item of a list in ", filter_));
    }
    const Value& item = items->asList()[*index];
    value = item.is(Value::Type::String) ? std::string(item.asString()) : item.toString();
  } else if (std::islower(static_cast<unsigned char>(name[0])) == 0 && name.find('.') == std::string::npos) {
    return text::cat("${", name, "}");  // It is meant for a shell, as ${HOME} and ${1} are.
  } else {
    throw Error(filter_.empty() ? text::cat("${", name, "} needs a file of properties: give it with --filter")
                                : text::cat(filter_, " has no ", text::quote(name),
                                            text::didYouMean(name, text::keysOf(properties_))));
  }
  if (isSecretKey(name) && !value.empty()) secrets_.push_back(value);
  substitutedBytes_ += value.size();
  if (substitutedBytes_ > Document::kMaxBytes) {
    throw Error(text::cat("what is substituted passes the limit of ", Document::kMaxBytes >> 20, " MiB"));
  }
  return value;
}

}  // namespace teacup::flux
