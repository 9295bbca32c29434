#pragma once

#include <teacup/errors.hpp>
#include <teacup/values/value.hpp>

#include <functional>
#include <optional>

namespace teacup {

/// A parsed file that remembers the line of each of its outer values.
struct Document {
  static constexpr std::size_t kMaxBytes = std::size_t{16} << 20;
  static constexpr std::size_t kMaxValues = 4'000'000;
  using Path = std::vector<std::string>;

  std::string source;
  Value root = {};
  std::map<Path, int> lines = {};
  /// Each warning starts with its file and line.
  std::vector<std::string> warnings = {};

  /// Returns "file:line" of the value at `path`, or of the nearest one around it.
  std::string where(Path path) const;
};

/// Builds a Document from a parser's events, within the limits of size and nesting.
class DocumentBuilder {
 public:
  /// What becomes of a key that a map has twice.
  enum class Repeats { Refused, LastWins };

  /// Lines are kept down to `lineDepth` levels.
  DocumentBuilder(std::string source, std::size_t lineDepth, Repeats repeats = Repeats::Refused)
      : document_{std::move(source)}, lineDepth_(lineDepth), repeats_(repeats) {}

  void setLine(int line) { line_ = line; }
  void open(Value::Type container);
  /// Returns the container that it has closed.
  Value close();
  bool expectsKey() const { return !open_.empty() && open_.back().isMap && !open_.back().key; }
  void key(std::string name);
  /// Stands in place of a key: the next value is a map, or a list of them, which gives the entries that this map
  /// lacks.
  void mergeKey();
  /// `weight` is the number of values that `value` stands for.
  void add(Value value, std::size_t weight = 1);
  std::size_t valueCount() const { return values_; }
  Document finish() { return std::move(document_); }
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  struct Container {
    bool isMap;
    ValueList items = {};
    ValueMap entries = {};
    std::optional<std::string> key = {};
    bool merging = false;
    ValueMap merged = {};
  };
  void noteLine(bool replacesEarlier = false);
  void merge(const Value& maps);

  Document document_;
  std::size_t lineDepth_;
  Repeats repeats_;
  std::vector<Container> open_;
  std::size_t values_ = 0;
  int line_ = 1;
};

/// The JSON may have comments.
Document parseJsonDocument(std::string_view json, std::string source, std::size_t lineDepth);

/// Gives a scalar or a key another value, or none to leave it. A plain one has neither quotes nor a tag. What it
/// throws gets the file and the line.
using ScalarRewriter = std::function<std::optional<Value>(const std::string& scalar, bool isPlain)>;

Document parseYamlDocument(const std::string& yaml, std::string source, std::size_t lineDepth,
                           const ScalarRewriter& rewrite = {});
/// Returns the value that YAML reads in a scalar without quotes.
Value plainYamlScalar(const std::string& scalar);

/// A value of a document with its path, so that a wrong one is refused with its file and line.
class DocumentNode {
 public:
  explicit DocumentNode(const Document& document) : document_(&document), value_(document.root) {}

  const Value& value() const { return value_; }
  bool isNull() const { return value_.isNull(); }
  /// A missing entry gives a null node.
  DocumentNode operator[](const std::string& key) const;
  /// A missing list or map is empty.
  std::vector<DocumentNode> items() const;
  std::vector<std::pair<std::string, DocumentNode>> entries() const;
  void allowOnly(const std::vector<std::string>& keys) const;
  /// Checks the "format" and "version" entries.
  void expectFormat(std::string_view format, std::int64_t newestVersion) const;

  const Value& expect(Value::Type type) const;
  std::string string() const { return std::string(expect(Value::Type::String).asString()); }
  std::vector<std::string> strings() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  /// Returns "file:line".
  std::string where() const { return document_->where(path_); }
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  DocumentNode child(std::string step, const Value& value) const;

  const Document* document_;
  Value value_;
  Document::Path path_;
};

/// Runs `action`, and gives the node's file and line to whatever it throws.
template <class Action>
auto blaming(const DocumentNode& node, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    node.refuse(std::string("is refused: ") + error.what());
  }
}

}  // namespace teacup
