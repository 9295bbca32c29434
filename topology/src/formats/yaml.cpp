#include <teacup/text.hpp>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "formats/document.hpp"
#include "formats/yaml_scalars.hpp"

namespace teacup {
namespace {

/// Works on the parser's events, so that an alias costs its expanded size before anything is expanded.
class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(DocumentBuilder& builder, const ScalarRewriter& rewrite) : builder_(builder), rewrite_(rewrite) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (builder_.valueCount() > 0 && hasContent_) {
      at(mark).refuse("a second YAML document begins; a config has one");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchor, {}); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& scalar) override {
    const bool isKey = at(mark).expectsKey();
    if (isKey && scalar == "<<" && tag == "?") {
      builder_.mergeKey();
      return;
    }
    std::optional<Value> typed;
    try {
      if (rewrite_) typed = rewrite_(scalar, !isKey && tag == "?");
      if (!typed) typed = isKey ? Value(scalar) : yamlScalar(scalar, tag);
    } catch (const Error& error) {
      builder_.refuse(error.what());
    }
    if (isKey) {
      builder_.key(std::string(typed->asString()));
    } else {
      add(mark, anchor, *typed);
    }
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) at(mark).refuse("an alias refers to the value that holds it");
    expanded_ += found->second.weight;
    if (expanded_ > kMostExpanded) {
      at(mark).refuse(text::cat("aliases expand to more than the limit of ", kMostExpanded, " values"));
    }
    at(mark).add(found->second.value, found->second.weight);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, anchor, Value::Type::List);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, anchor, Value::Type::Map);
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    const auto [anchor, valuesBefore] = open_.back();
    open_.pop_back();
    Value closed = builder_.close();
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {std::move(closed), builder_.valueCount() - valuesBefore};
  }

 private:
  static constexpr std::size_t kMostExpanded = 100'000;
  static constexpr std::size_t kBytesPerValue = 64;  // A long string counts as many values.
  struct Anchored {
    Value value;
    std::size_t weight = 0;
  };

  DocumentBuilder& at(const YAML::Mark& mark) {
    builder_.setLine(mark.line + 1);
    return builder_;
  }
  void add(const YAML::Mark& mark, YAML::anchor_t anchor, const Value& value) {
    const std::size_t weight = 1 + (value.is(Value::Type::String) ? value.asString().size() / kBytesPerValue : 0);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {value, weight};
    at(mark).add(value, weight);
  }
  void open(const YAML::Mark& mark, YAML::anchor_t anchor, Value::Type container) {
    hasContent_ = true;
    at(mark).open(container);
    open_.emplace_back(anchor, builder_.valueCount());
  }

  DocumentBuilder& builder_;
  const ScalarRewriter& rewrite_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  std::vector<std::pair<YAML::anchor_t, std::size_t>> open_;
  std::size_t expanded_ = 0;
  bool hasContent_ = false;
};

}  // namespace

Value plainYamlScalar(const std::string& scalar) { return yamlScalar(scalar, "?"); }

Document parseYamlDocument(const std::string& yaml, std::string source, std::size_t lineDepth,
                           const ScalarRewriter& rewrite) {
  DocumentBuilder builder(std::move(source), lineDepth, DocumentBuilder::Repeats::LastWins);
  std::string unified = yaml;  // The parser does not know a lone CR as the end of a line.
  for (std::size_t i = 0; i < unified.size(); ++i) {
    if (unified[i] == '\r' && unified[i + 1] != '\n') unified[i] = '\n';
  }
  if (const std::size_t at = unified.find('\0'); at != std::string::npos) {
    builder.setLine(1 + static_cast<int>(std::ranges::count(unified.substr(0, at), '\n')));
    builder.refuse("it holds a NUL byte, so it is damaged, or is not text");
  }
  // The parser takes the end of the input, though not that of a document, for the end of a quote or of a key.
  const bool endsLine = unified.ends_with('\n');
  const auto lastLine = static_cast<int>(std::ranges::count(unified, '\n')) + 1;
  std::istringstream stream(unified + (endsLine ? "...\n" : "\n...\n"));
  YamlEvents events(builder, rewrite);
  try {
    // The loop is bounded, since the parser can go round without advancing on some malformed input.
    YAML::Parser parser(stream);
    for (int documents = 0; parser.HandleNextDocument(events); ++documents) {
      if (documents > 10) builder.refuse("this is not a YAML document");
    }
  } catch (const YAML::Exception& error) {
    builder.setLine(std::min(error.mark.line + 1, lastLine));
    builder.refuse(error.msg == YAML::ErrorMsg::DOC_IN_SCALAR ? "a quote is never closed" : error.msg);
  }
  return builder.finish();
}

}  // namespace teacup
