#pragma once

#include <teacup/values/value.hpp>

namespace teacup {

/// Returns what JSON cannot hold in `value`, such as "bytes", or "" if it can hold all of it.
std::string jsonObstacle(const Value& value);

/// Throws teacup::Error for what JSON cannot hold. With an indent, the text has many lines.
std::string toJson(const Value& value, int indent = -1);
/// This is for display: what JSON cannot hold is replaced instead of refused.
std::string toLossyJson(const Value& value);
/// A mistake throws teacup::Error with the line.
Value parseJson(std::string_view json);

/// Encodes as CBOR (RFC 8949), which holds every value but an opaque one exactly.
Bytes toCbor(const Value& value);
/// Damaged input throws teacup::Error.
Value parseCbor(std::span<const std::uint8_t> cbor);

}  // namespace teacup
