#include "formats/document.hpp"

#include <teacup/text.hpp>

#include <algorithm>
#include <utility>

#include "secrets.hpp"

namespace teacup {

std::string Document::where(Path path) const {
  while (!path.empty() && !lines.contains(path)) path.pop_back();
  const auto found = lines.find(path);
  return text::cat(source, ":", found == lines.end() ? 1 : found->second);
}

void DocumentBuilder::refuse(std::string_view problem) const {
  throw Error(text::cat(document_.source, ":", line_, ": ", problem));
}

void DocumentBuilder::noteLine(bool replacesEarlier) {
  if (open_.size() > lineDepth_) return;
  Document::Path path;
  for (const Container& outer : open_) path.push_back(outer.key.value_or(std::to_string(outer.items.size())));
  if (replacesEarlier) document_.lines.erase(path);
  document_.lines.emplace(std::move(path), line_);
}

void DocumentBuilder::open(Value::Type container) {
  if (expectsKey()) refuse("a key must be plain text");
  if (open_.size() >= Value::kMaxDepth) {
    refuse(text::cat("values nest deeper than the limit of ", Value::kMaxDepth));
  }
  noteLine();
  open_.push_back({container == Value::Type::Map});
}

Value DocumentBuilder::close() {
  Container last = std::move(open_.back());
  open_.pop_back();
  last.entries.merge(last.merged);
  Value closed;
  try {
    closed = last.isMap ? Value(std::move(last.entries)) : Value(std::move(last.items));
  } catch (const Error& tooDeep) {
    refuse(tooDeep.what());
  }
  add(closed);
  return closed;
}

void DocumentBuilder::key(std::string name) {
  constexpr std::size_t kMostWarnings = 20;
  const bool repeated = open_.back().entries.contains(name);
  if (repeated) {
    const std::string problem = text::cat("the key ", text::quote(name), " appears twice");
    if (repeats_ == Repeats::Refused) refuse(problem);
    if (document_.warnings.size() < kMostWarnings) {
      document_.warnings.push_back(text::cat(document_.source, ":", line_, ": ", problem, "; the last one counts"));
    }
  }
  open_.back().key = std::move(name);
  noteLine(repeated);
}

void DocumentBuilder::mergeKey() {
  open_.back().key = "<<";
  open_.back().merging = true;
}

void DocumentBuilder::merge(const Value& maps) {
  for (const Value& map : maps.is(Value::Type::List) ? std::span(maps.asList()) : std::span(&maps, 1)) {
    if (!map.is(Value::Type::Map)) refuse("a merge key (<<) takes a map, or a list of maps");
    open_.back().merged.insert(map.asMap().begin(), map.asMap().end());
  }
}

void DocumentBuilder::add(Value value, std::size_t weight) {
  if (expectsKey()) refuse("a key must be plain text");
  values_ += weight;
  if (values_ > Document::kMaxValues) refuse(text::cat("more than the limit of ", Document::kMaxValues, " values"));
  if (open_.empty()) {
    document_.root = std::move(value);
  } else if (Container& last = open_.back(); last.key) {
    if (last.merging) {
      last.merging = false;
      merge(value);
    } else {
      last.entries.insert_or_assign(std::move(*last.key), std::move(value));
    }
    last.key.reset();
  } else {
    last.items.push_back(std::move(value));
  }
}

DocumentNode DocumentNode::child(std::string step, const Value& value) const {
  DocumentNode node = *this;
  node.value_ = value;
  node.path_.push_back(std::move(step));
  return node;
}

DocumentNode DocumentNode::operator[](const std::string& key) const {
  return child(key, expect(Value::Type::Map)[key]);
}

std::vector<DocumentNode> DocumentNode::items() const {
  std::vector<DocumentNode> nodes;
  if (isNull()) return nodes;
  for (const Value& item : expect(Value::Type::List).asList()) {
    nodes.push_back(child(std::to_string(nodes.size()), item));
  }
  return nodes;
}

std::vector<std::pair<std::string, DocumentNode>> DocumentNode::entries() const {
  std::vector<std::pair<std::string, DocumentNode>> nodes;
  if (isNull()) return nodes;
  for (const auto& [key, item] : expect(Value::Type::Map).asMap()) nodes.emplace_back(key, child(key, item));
  return nodes;
}

void DocumentNode::allowOnly(const std::vector<std::string>& keys) const {
  for (const auto& [key, node] : entries()) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      node.refuse(text::cat("is not one of ", text::list(keys), text::didYouMean(key, keys)));
    }
  }
}

void DocumentNode::expectFormat(std::string_view format, std::int64_t newestVersion) const {
  if (!value_.is(Value::Type::Map) || value_["format"] != Value(format)) {
    refuse(text::cat("is not a ", format, " file: it lacks \"format\": ", text::quote(format)));
  }
  const DocumentNode version = (*this)["version"];
  if (version.integer(1, INT64_MAX) > newestVersion) {
    version.refuse(
        text::cat("is ", version.value().asLong(), ", but this Teacup reads up to version ", newestVersion));
  }
}

const Value& DocumentNode::expect(Value::Type type) const {
  if (value_.is(type)) return value_;
  const Value shown = withoutSecrets(path_.empty() ? "" : path_.back(), value_);
  refuse(text::cat("must be ", describe(type), ", but is ", isNull() ? "missing" : shown.toString(60)));
}

std::vector<std::string> DocumentNode::strings() const {
  std::vector<std::string> all;
  for (const DocumentNode& item : items()) all.push_back(item.string());
  return all;
}

std::int64_t DocumentNode::integer(std::int64_t least, std::int64_t most) const {
  const std::int64_t number = expect(Value::Type::Long).asLong();
  if (number < least || number > most) refuse(text::cat("must be from ", least, " to ", most, ", but is ", number));
  return number;
}

void DocumentNode::refuse(std::string_view problem) const {
  const std::string subject = path_.empty() ? "the document" : text::quote(text::join(path_, "/"));
  throw Error(text::cat(document_->where(path_), ": ", subject, " ", problem));
}

}  // namespace teacup
