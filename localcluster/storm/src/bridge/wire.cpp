#include "bridge/wire.hpp"

#include <teacup/errors.hpp>

#include "values/value_access.hpp"

namespace teacup::storm {
namespace {

/// Encoder.java must have the same tags in the same order.
enum class Tag : std::uint8_t { Null, False, True, Long, Double, String, Bytes, List, Map };

}  // namespace

void WireWriter::value(const Value& value) {
  const auto tagged = [this](Tag tag) -> WireWriter& { return count(static_cast<std::uint8_t>(tag)); };
  switch (value.type()) {
    case Value::Type::Null: tagged(Tag::Null); break;
    case Value::Type::Bool: tagged(value.asBool() ? Tag::True : Tag::False); break;
    case Value::Type::Long:  // The sign goes last, so that a small number is short.
      tagged(Tag::Long).count(static_cast<std::uint64_t>(value.asLong()) << 1 ^
                              static_cast<std::uint64_t>(value.asLong() >> 63));
      break;
    case Value::Type::Double: tagged(Tag::Double).count(std::bit_cast<std::uint64_t>(value.asDouble())); break;
    case Value::Type::String:
    case Value::Type::Binary: {
      const std::string_view bytes = ValueAccess::rawBytes(value);
      tagged(value.is(Value::Type::String) ? Tag::String : Tag::Bytes).count(bytes.size()).raw(bytes);
      break;
    }
    case Value::Type::List:
      tagged(Tag::List).count(value.asList().size());
      for (const Value& item : value.asList()) this->value(item);
      break;
    case Value::Type::Map:
      tagged(Tag::Map).count(value.asMap().size());
      for (const auto& [key, entry] : value.asMap()) count(key.size()).raw(key).value(entry);
      break;
    case Value::Type::Opaque: throw Error("an opaque object cannot go to another worker of Apache Storm");
  }
}

Value WireReader::value() {
  switch (fixed<Tag>()) {
    case Tag::Null: return {};
    case Tag::False: return false;
    case Tag::True: return true;
    case Tag::Long: {
      const std::uint64_t folded = count();
      return static_cast<std::int64_t>(folded >> 1 ^ (0 - (folded & 1)));
    }
    case Tag::Double: return std::bit_cast<double>(count());
    case Tag::String: return raw(count());
    case Tag::Bytes: {
      const std::string_view bytes = raw(count());
      return Bytes(bytes.begin(), bytes.end());
    }
    case Tag::List: {
      const std::uint64_t size = count();
      if (size > rest_.size()) refuse();
      ValueList items(size);
      for (Value& item : items) item = value();
      return items;
    }
    case Tag::Map: {
      ValueMap entries;
      for (std::uint64_t left = count(); left > 0; --left) {
        std::string key(raw(count()));
        entries.emplace_hint(entries.end(), std::move(key), value());
      }
      return entries;
    }
  }
  refuse();
}

void WireReader::refuse() { throw Error("the bridge to Apache Storm has read a damaged frame"); }

}  // namespace teacup::storm
