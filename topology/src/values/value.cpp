#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/value.hpp>

#include <algorithm>
#include <array>

#include "values/block_cache.hpp"

namespace teacup {
namespace {

struct OpaqueObject {
  std::shared_ptr<void> object;
  const std::type_info* type;
};

const Value& valueOf(const Value& item) { return item; }
const Value& valueOf(const ValueMap::value_type& entry) { return entry.second; }

std::size_t ownBytes(const Value& /*item*/) { return sizeof(Value); }
std::size_t ownBytes(const ValueMap::value_type& entry) {
  return 4 * sizeof(void*) + sizeof entry + entry.first.capacity();
}

}  // namespace

template <class Content>
struct Value::NodeOf : Node {
  explicit NodeOf(Content held) : content(std::move(held)) {}
  Content content;
};

void Value::share(Type type, Node* node, std::size_t size) {
  words_[0] = std::bit_cast<std::uint64_t>(node);
  words_[1] = size;
  words_[2] = tagOf(type) | kShared;
}

void Value::shareBytes(Type type, const void* bytes, std::size_t size) {
  static_assert(sizeof(Node) == BlockCache::kHeader);
  auto* node = new (BlockCache::take(size)) Node;
  share(type, node, size);
  std::copy_n(static_cast<const char*>(bytes), size, reinterpret_cast<char*>(node + 1));
}

template <class Content>
void Value::shareContainer(Type type, Content content) {
  auto node = std::make_unique<NodeOf<Content>>(std::move(content));
  // A list may hold one child many times over, so the sum has a ceiling.
  constexpr std::size_t kMostBytes = std::size_t{1} << 32;
  std::size_t bytes = sizeof *node;
  if constexpr (std::same_as<Content, ValueList>) {
    bytes += (node->content.capacity() - node->content.size()) * sizeof(Value);
  }
  for (const auto& item : node->content) {
    const Value& child = valueOf(item);
    bytes = std::min(kMostBytes, bytes + ownBytes(item) + (child.isShared() ? child.words_[1] : 0));
    if (!child.isShared()) continue;
    node->depth = std::max(node->depth, child.node()->depth);
    node->holdsOpaque |= child.node()->holdsOpaque;
  }
  ++node->depth;
  if (node->depth > kMaxDepth) throw Error(text::cat("values nest deeper than the limit of ", kMaxDepth));
  share(type, node.release(), bytes);
}

Value::Value(ValueList items) { shareContainer(Type::List, std::move(items)); }
Value::Value(ValueMap entries) { shareContainer(Type::Map, std::move(entries)); }

Value Value::makeOpaque(std::shared_ptr<void> object, const std::type_info& type) {
  Value value;
  value.share(Type::Opaque, new NodeOf<OpaqueObject>({std::move(object), &type}));
  value.node()->holdsOpaque = true;
  return value;
}

void Value::release() noexcept {
  Node* held = node();
  if (held->references.load(std::memory_order_acquire) != 1 &&
      held->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (type() <= Type::Binary) {
    BlockCache::giveBack(held, words_[1]);
  } else {
    deleteObject();
  }
}

[[gnu::noinline]] void Value::deleteObject() noexcept {
  Node* held = node();
  switch (type()) {
    case Type::List: delete static_cast<NodeOf<ValueList>*>(held); break;
    case Type::Map: delete static_cast<NodeOf<ValueMap>*>(held); break;
    default: delete static_cast<NodeOf<OpaqueObject>*>(held);
  }
}

std::span<const std::uint8_t> Value::asBytes() const {
  const std::string_view bytes = expect(Type::Binary).rawBytes();
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

const ValueList& Value::asList() const {
  return static_cast<NodeOf<ValueList>*>(expect(Type::List).node())->content;
}
const ValueMap& Value::asMap() const { return static_cast<NodeOf<ValueMap>*>(expect(Type::Map).node())->content; }

std::shared_ptr<void> Value::opaqueObject(const std::type_info& type) const {
  const OpaqueObject& held = static_cast<NodeOf<OpaqueObject>*>(expect(Type::Opaque).node())->content;
  if (*held.type != type) {
    throw Error(text::cat("the opaque value is a ", held.type->name(), ", not a ", type.name()));
  }
  return held.object;
}

const void* Value::identity() const { return static_cast<NodeOf<OpaqueObject>*>(node())->content.object.get(); }

const Value& Value::operator[](std::string_view key) const {
  static const Value kNull;
  const auto found = asMap().find(key);
  return found == asMap().end() ? kNull : found->second;
}

std::size_t Value::hashShared() const {
  std::uint64_t hash = words_[2];
  switch (type()) {
    case Type::List:
      for (const Value& item : asList()) hash = mixHash(hash, item.hash());
      return hash;
    case Type::Map:
      for (const auto& [key, item] : asMap()) hash = mixHash(hash ^ std::hash<std::string>()(key), item.hash());
      return hash;
    case Type::Opaque: return std::hash<const void*>()(identity());
    default: return hashBytes(rawBytes());
  }
}

std::size_t Value::hashBytes(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::strong_ordering Value::compare(const Value& other) const {
  if (type() != other.type()) return type() <=> other.type();
  switch (type()) {
    case Type::Null: return std::strong_ordering::equal;
    case Type::Bool: return asBool() <=> other.asBool();
    case Type::Long: return asLong() <=> other.asLong();
    case Type::Double: return std::strong_order(asDouble(), other.asDouble());
    case Type::List: return asList() <=> other.asList();
    case Type::Map: return asMap() <=> other.asMap();
    case Type::Opaque: return std::compare_three_way()(identity(), other.identity());
    default: return rawBytes() <=> other.rawBytes();
  }
}

void Value::throwWrongType(Type wanted) const {
  throw Error(text::cat("the value ", toString(80), " is ", describe(type()), ", not ", describe(wanted)));
}

void Value::throwTooLarge(std::uint64_t number) {
  throw Error(text::cat(number, " does not fit a 64-bit signed integer"));
}

std::string_view describe(Value::Type type) {
  constexpr std::array<std::string_view, 9> kNames = {
      "null", "a boolean", "an integer", "a double", "a string", "bytes", "a list", "a map", "an opaque object"};
  return kNames[static_cast<std::size_t>(type)];
}

}  // namespace teacup
